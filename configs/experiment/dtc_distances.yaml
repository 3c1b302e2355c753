# @package _global_
# DTC under each distance, beside k-Shape and k-means, on the 12 sets of its paper.
defaults:
  - override /data: ucr

# The baselines have no fine-tuning, so their four distances are one job, which runs once.
finetune:
  distance: cid

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data.name: >-
        BeetleFly,BirdChicken,Computers,Earthquakes,ItalyPowerDemand,MoteStrain,
        PhalangesOutlinesCorrect,ProximalPhalanxOutlineCorrect,ShapeletSim,
        SonyAIBORobotSurface1,SonyAIBORobotSurface2,WormsTwoClass
      model: dtc,kshape,kmeans
      finetune.distance: eucl,cid,cor,acf
      seed: 0,1,2
