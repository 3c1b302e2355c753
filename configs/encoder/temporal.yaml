# DTC's autoencoder for series: convolution, pooling and two BiLSTMs.
_target_: deepclust.stages.encoders.Temporal
epochs: null
steps: 300
batch_size: 32
learning_rate: 0.005
optimiser: adam
decay: one_cycle
likelihood: gaussian
noise: 0.0
filters: 50
kernel: 10
units: 50
code_steps: 32
width: null
