"""Servers, workers, sample data and faults, for both the tests and the benchmarks."""
