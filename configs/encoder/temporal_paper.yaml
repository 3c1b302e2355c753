defaults:
  - temporal
code_steps: 99
width: 1
epochs: 10
batch_size: 64
learning_rate: 0.001
decay: none
