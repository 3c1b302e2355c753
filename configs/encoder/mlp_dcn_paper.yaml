defaults:
  - mlp
epochs: 50
