"""Time series of any length, with several channels, padding and gaps."""
