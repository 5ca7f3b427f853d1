"""From a text as it is stored to its prose: no markup, code, addresses or quoted mail."""
