# The likeliest of 10 starts; one short start where an iteration is costly.
_target_: deepclust.stages.clusterers.GMM
covariance: auto
n_init: null
max_iter: null
regularisation: 1.0e-06
