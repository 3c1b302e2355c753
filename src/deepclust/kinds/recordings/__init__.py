"""Long recordings, whose rows are their readings."""
