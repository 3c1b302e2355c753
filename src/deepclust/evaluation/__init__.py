"""Scores for one run, and tables over many."""
