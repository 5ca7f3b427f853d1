"""Turn a stored text into prose: syntax is removed, and a guess about words only lowers them."""
