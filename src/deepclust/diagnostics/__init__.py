"""How far to trust the label of each row: its confidence, and whether it is an outlier."""
