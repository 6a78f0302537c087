"""Prompts, and the models that answer them."""
