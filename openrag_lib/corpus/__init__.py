"""Clean pages and the questions asked of them."""
