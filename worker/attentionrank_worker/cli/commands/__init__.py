"""One module for each command, or pair of commands. They parse and print, and no more."""
