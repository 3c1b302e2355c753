defaults:
  - dec
spread: null
init: kmeans
optimiser: sgd
learning_rate: 0.01
max_steps: 20000
refresh_interval: 160
