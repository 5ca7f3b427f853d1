"""Redis: the task queue, and what the processes tell each other."""
