"""Guided clustering: what the user knows, what is learned from it, and what to ask next."""
