# A VAE's networks, pretrained as a plain autoencoder. VaDE starts from it.
_target_: deepclust.stages.encoders.PlainVAE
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
beta: 0.0
