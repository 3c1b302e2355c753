"""Time series from tables, archives and Python containers, and windows cut from recordings."""
