# For series, with no encoder or manifold.
_target_: deepclust.stages.clusterers.KShape
n_init: 1
max_iter: 100
