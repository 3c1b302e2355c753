defaults:
  - dec_da
spread: null
init: kmeans
batch_size: 256
learning_rate: 0.001
decay: none
max_steps: 20000
