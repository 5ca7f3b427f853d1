"""Run a task in a worker process."""
