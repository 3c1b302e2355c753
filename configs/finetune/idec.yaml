# IDEC: DEC that keeps reconstructing.
_target_: deepclust.stages.finetune.IDECTuner
distance: eucl
squared: true
alpha: 1.0
spread: 3.0
init: kmeans
divergence: kl
divergence_weight: 1.0
reconstruction_weight: 1.0
optimiser: sgd
learning_rate: 0.005
batch_size: 256
max_steps: 2000
refresh_interval: null
tolerance: 0.001
decay: none
