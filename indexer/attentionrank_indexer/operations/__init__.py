"""What an operator does with a watch: start, inspect, change and end it."""
