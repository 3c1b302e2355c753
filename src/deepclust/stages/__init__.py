"""The stages: a package for each slot, then the plan, the steps of a fit, and the forward pass."""
