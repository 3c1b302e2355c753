# k-means++ with restarts. The metric is euclidean or cosine, and the start may be ward.
_target_: deepclust.stages.clusterers.KMeans
n_init: 10
metric: euclidean
init: k-means++
