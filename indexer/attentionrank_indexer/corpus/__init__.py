"""Sample an index, and keep what the sample says of it: document frequencies and topics."""
