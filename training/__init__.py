"""Scripts that make the weights in attentionrank/data."""
