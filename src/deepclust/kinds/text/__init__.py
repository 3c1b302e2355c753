"""Texts, from a column, a folder or a list."""
