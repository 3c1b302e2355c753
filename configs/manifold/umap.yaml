# "auto" dimensions are the number of clusters, within 2 to 10.
_target_: deepclust.stages.manifolds.UMAP
n_components: auto
n_neighbors: 20
min_dist: 0.0
n_epochs: 200
layout: classic
