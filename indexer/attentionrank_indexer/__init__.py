"""All that speaks to OpenSearch or Elasticsearch. It knows no model and no queue."""
