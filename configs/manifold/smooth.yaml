# Vectors averaged over their graph of neighbours, then principal components at unit length.
_target_: deepclust.stages.manifolds.Smooth
n_components: 64
n_neighbors: 8
hops: 6
