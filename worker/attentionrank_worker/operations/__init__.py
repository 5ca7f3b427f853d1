"""The work behind the commands that need both the cluster and the model or the queue."""
