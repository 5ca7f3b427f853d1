"""OpenSearch, Redis and workers on this machine, for the demo and the tests."""
