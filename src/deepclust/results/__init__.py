"""What a model makes of one batch of rows, and the edits and refits that follow from it."""
