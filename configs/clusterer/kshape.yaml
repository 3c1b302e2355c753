# For series, with no encoder or manifold.
_target_: deepclust.stages.clusterers.KShape
n_init: 10
max_iter: 100
