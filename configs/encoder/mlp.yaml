# The d-500-500-2000-10 autoencoder. With epochs and steps null, the schedule follows the number of rows.
_target_: deepclust.stages.encoders.MLP
epochs: null
steps: null
batch_size: 256
learning_rate: 0.002
optimiser: adam
decay: one_cycle
likelihood: gaussian
noise: 0.0
hidden: [500, 500, 2000]
code_size: 10
init: small
layer_steps: 0
layer_noise: 0.2
