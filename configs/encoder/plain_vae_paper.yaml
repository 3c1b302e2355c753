defaults:
  - plain_vae
likelihood: bernoulli
batch_size: 100
epochs: 50
