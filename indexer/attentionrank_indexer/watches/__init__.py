"""What a watch is, where it is stored, and which indices and fields it may write."""
