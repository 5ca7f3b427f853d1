"""Words, numbers and results as the commands, the pages and the API show them."""
