"""Vectors that a model has made, which are compared by angle."""
