"""The Celery workers, the dispatcher and the command line."""
