# UMAP's forces in plain NumPy, with nothing to compile. What is null follows the number of rows.
_target_: deepclust.stages.manifolds.Forces
n_components: 10
n_neighbors: null
steps: null
whiten: false
