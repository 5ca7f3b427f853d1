"""The search page and the HTTP API. Both only read, and only watched indices."""
