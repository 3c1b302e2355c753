# @package _global_
# The recommended model on the sets of N2D's paper.
defaults:
  - override /model: auto

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data: mnist,mnist_test,usps,fashion_mnist,pendigits
      seed: 0,1,2
