"""The sanitizer as a loader of other frameworks."""
