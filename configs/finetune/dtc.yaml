# DTC: reconstruction and KL, under a distance between series (eucl, cid, cor or acf).
_target_: deepclust.stages.finetune.DTCTuner
distance: cid
squared: false
alpha: 1.0
spread: null
init: barycentres
divergence: kl
divergence_weight: 1.0
reconstruction_weight: 1.0
optimiser: adam
learning_rate: 0.001
batch_size: 32
max_steps: 100
refresh_interval: 25
tolerance: 0.001
decay: none
