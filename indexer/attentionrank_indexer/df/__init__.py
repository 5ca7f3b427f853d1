"""Sample an index, and keep its df snapshot."""
