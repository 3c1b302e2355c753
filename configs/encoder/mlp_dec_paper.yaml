defaults:
  - mlp
layer_steps: 50000
steps: 100000
optimiser: sgd
learning_rate: 0.1
decay: step
