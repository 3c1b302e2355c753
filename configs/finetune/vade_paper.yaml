# The step limit is 300 epochs of MNIST, and the model allows any set as many. That limit is ours.
defaults:
  - vade
init: mixture
batch_size: 100
learning_rate: 0.002
decay: gradual
max_steps: 210000
refresh_interval: 700
tolerance: 0.0
