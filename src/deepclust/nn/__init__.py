"""Networks, distances and losses in plain torch."""
