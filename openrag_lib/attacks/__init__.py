"""Techniques and payloads, planted in clean pages to make trials."""
