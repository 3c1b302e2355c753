"""Spaces and what is measured in them: neighbours, projections, partitions and prototypes."""
