"""Searching a corpus for hidden text and instructions."""
