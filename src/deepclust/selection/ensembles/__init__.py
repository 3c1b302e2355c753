"""The ways in which a sample is partitioned, for the count, the clusters, the levels and the confidence."""
