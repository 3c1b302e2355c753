# What many methods have in common; in up to three dimensions, the one that cuts least.
_target_: deepclust.stages.clusterers.Consensus
max_rows: 3000
