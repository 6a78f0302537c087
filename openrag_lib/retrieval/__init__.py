"""Sparse and dense search behind one protocol."""
