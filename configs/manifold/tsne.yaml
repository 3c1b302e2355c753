# Fitted on at most max_rows rows; the rest are placed by their neighbours.
_target_: deepclust.stages.manifolds.TSNE
n_components: 2
perplexity: 30.0
max_rows: 20000
