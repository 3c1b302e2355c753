# A frozen sentence-transformers model under one linear layer. With no name, the texts' language decides.
_target_: deepclust.stages.encoders.Sentence
name: null
code_size: 64
epochs: null
steps: null
batch_size: 256
learning_rate: 0.002
optimiser: adam
decay: one_cycle
likelihood: gaussian
noise: 0.0
