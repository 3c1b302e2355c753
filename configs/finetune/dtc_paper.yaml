# The paper gives no limit or refresh interval, so these are DEC's limit and an epoch.
defaults:
  - dtc
init: linkage
batch_size: 64
learning_rate: 0.001
max_steps: 20000
refresh_interval: null
