# "auto" dimensions are the number of clusters, within 2 to 10.
_target_: deepclust.stages.manifolds.PCA
n_components: auto
