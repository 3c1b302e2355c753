# @package _global_
# N2D as published, with one autoencoder for each set, and ten seeds for UMAP and the mixture.
defaults:
  - override /model: n2d_paper

encoder_seed: 0
trainer:
  precision: auto

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data: usps,mnist_test,pendigits
      seed: range(10)
