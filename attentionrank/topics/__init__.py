"""Topics: a list of subjects that a whole corpus shares, and which of them each text is about."""
