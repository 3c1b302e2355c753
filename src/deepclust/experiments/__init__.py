"""Benchmark sets, scores for one run, and tables over many."""
