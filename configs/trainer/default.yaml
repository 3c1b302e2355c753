_target_: deepclust.training.trainer.Trainer
accelerator: auto
devices: 1
precision: auto
threads: null
max_steps: null
max_epochs: null
checkpoint_seconds: 10.0
