"""Reach OpenSearch or Elasticsearch, and find its indices and shards."""
