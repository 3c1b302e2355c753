# @package _global_
# The two encoders for series, crossed with the manifolds and with KL fine-tuning, on DTC's 12 sets.
defaults:
  - override /data: ucr
  - override /clusterer: kmeans

# DEC on a schedule that suits small sets of long series. With finetune=none these are not used.
finetune:
  optimiser: adam
  learning_rate: 0.0001
  batch_size: 32
  max_steps: 100
  refresh_interval: 25

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data.name: >-
        BeetleFly,BirdChicken,Computers,Earthquakes,ItalyPowerDemand,MoteStrain,
        PhalangesOutlinesCorrect,ProximalPhalanxOutlineCorrect,ShapeletSim,
        SonyAIBORobotSurface1,SonyAIBORobotSurface2,WormsTwoClass
      encoder: temporal,dilated
      finetune: none,dec
      manifold: none,forces,umap
      seed: 0,1,2
