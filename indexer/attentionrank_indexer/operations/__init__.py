"""Start, inspect, change and end a watch."""
