"""Numbers, dates, times and vectors as people spell them."""
