defaults:
  - gmm
covariance: full
n_init: 1
max_iter: 100
