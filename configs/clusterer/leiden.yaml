# Communities in the graph of neighbours. With resolution null, it is found so as to give n_clusters.
_target_: deepclust.stages.clusterers.Leiden
n_neighbors: 30
resolution: null
