"""Select: find the phrases of a text that could become tags."""
