"""The watch, its store, and the checks of which indices and fields it may write."""
