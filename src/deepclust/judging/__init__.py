"""Judging rows and clusters: how many, whether there are any, which rows are odd, and how sure a label is."""
