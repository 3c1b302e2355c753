"""Saved models and the stage cache, in one format."""
