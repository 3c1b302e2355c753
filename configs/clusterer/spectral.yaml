# Fitted on at most max_rows rows.
_target_: deepclust.stages.clusterers.Spectral
n_neighbors: 15
max_rows: 10000
