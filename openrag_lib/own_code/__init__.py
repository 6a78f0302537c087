"""The user's own functions and objects: finding them, calling them, and knowing when they change."""
