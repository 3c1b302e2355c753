defaults:
  - mlp
code_size: n_clusters
init: glorot
epochs: 1000
optimiser: adam
learning_rate: 0.001
decay: none
