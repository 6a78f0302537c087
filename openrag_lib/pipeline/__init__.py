"""The one way from pages and a question to an answer."""
