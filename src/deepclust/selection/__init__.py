"""Whether the data has groups, and how many."""
