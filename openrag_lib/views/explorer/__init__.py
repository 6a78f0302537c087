"""The failure explorer: widgets to find a trial of a run, and to see what would have stopped it."""

from openrag_lib.views.explorer.app import Explorer, explore

__all__ = ["Explorer", "explore"]
