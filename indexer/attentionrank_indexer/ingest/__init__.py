"""Have the engine call `serve` for each document, so that it is written with its tags."""
