"""Which documents of each shard are done, and the batches that tag the rest."""
