# Finds its own number of clusters, and labels noise -1.
_target_: deepclust.stages.clusterers.HDBSCAN
min_cluster_size: null
max_rows: 20000
