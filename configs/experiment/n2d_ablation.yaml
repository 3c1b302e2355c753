# @package _global_
# N2D's Table I: with and without the autoencoder, by manifold, under a Gaussian mixture.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data: mnist,mnist_test,usps,fashion_mnist,pendigits,har
      encoder: none,mlp
      manifold: none,isomap,tsne,umap
      seed: 0,1,2
