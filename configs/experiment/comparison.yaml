# @package _global_
# The methods of N2D's Table II that deepclust implements.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data: mnist,mnist_test,usps,fashion_mnist,pendigits,har
      model: kmeans,gmm,dec,idec,n2d
      seed: 0,1,2
