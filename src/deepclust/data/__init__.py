"""Benchmark sets and users' files, read into one `Dataset` type."""
