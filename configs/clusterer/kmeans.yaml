# k-means++ with restarts. The metric is euclidean or cosine.
_target_: deepclust.stages.clusterers.KMeans
n_init: 10
metric: euclidean
