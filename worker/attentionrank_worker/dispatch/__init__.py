"""The dispatcher, which decides what the workers do next."""
