"""Read the owner's documents, and write our fields into them."""
