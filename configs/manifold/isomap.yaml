# Fitted on at most max_rows rows; the rest are placed by their neighbours.
_target_: deepclust.stages.manifolds.Isomap
n_components: auto
n_neighbors: 5
max_rows: 4000
