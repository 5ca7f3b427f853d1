"""Read documents and lists from files as people really save them."""
