"""Tables of numbers, amounts, dates and categories."""
