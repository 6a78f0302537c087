"""Word documents to HTML."""
