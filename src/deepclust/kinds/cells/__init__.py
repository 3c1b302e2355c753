"""Cells as people type them. A `Spelling` is learned from a column once, and then reads any batch alike."""
