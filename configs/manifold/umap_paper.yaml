defaults:
  - umap
n_components: n_clusters
n_epochs: null
