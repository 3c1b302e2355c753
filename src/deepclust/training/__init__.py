"""The Lightning modules, and the loop that runs them."""
