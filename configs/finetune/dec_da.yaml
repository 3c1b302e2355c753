# DEC-DA: KL from the clean images' target to the warped ones' assignments.
_target_: deepclust.stages.finetune.DECDATuner
optimiser: adam
learning_rate: 0.001
decay: one_cycle
batch_size: 128
max_steps: 2000
refresh_interval: 140
tolerance: 0.001
distance: eucl
squared: true
alpha: 1.0
spread: 3.0
init: layout
divergence: kl
divergence_weight: 1.0
reconstruction_weight: 0.0
