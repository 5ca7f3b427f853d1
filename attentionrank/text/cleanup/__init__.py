"""From a stored text to its prose: syntax is removed, and a guess about words only lowers them."""
