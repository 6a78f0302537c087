"""Sanitization, Unicode normalization and the attribution gate."""
