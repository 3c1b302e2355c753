defaults:
  - warped
epochs: 500
batch_size: 256
learning_rate: 0.001
decay: none
