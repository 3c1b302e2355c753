defaults:
  - _self_
  - kind: auto
  - prepare: default
  - encoder: mlp
  - finetune: none
  - manifold: none
  - clusterer: default
  - refine: none
  - trainer: default
  - logger: wandb
  - data: digits
  - model: n2d
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0
encoder_seed: null  # A number fixes the pretraining, so that seed varies only the stages after it.
n_clusters: null  # A number, auto, or 5..20. null is the number of true classes if there are any, else auto.
max_clusters: null  # A ceiling for auto.
min_cluster_size: null  # The fewest rows in a cluster, or under 1, a share of the rows.
max_levels: 1  # The most levels of detail.
sample_size: 100000  # The most rows that the manifold and the clusterer are fitted on.
outlier_share: 0.01  # A far group up to this share of the rows is flagged, and gets no cluster.
cache_dir: ${cache_folder:}  # null turns the stage cache and checkpoints off.
report: true  # false skips report.html, the figures and the heatmap.

hydra:
  run:
    dir: outputs/${run_name:}
  sweep:
    dir: outputs/${sweep_name:${hydra.runtime.choices.experiment},${hydra.overrides.task}}
    subdir: ${job_name:}
  callbacks:
    sweep_start:
      _target_: deepclust.cli.train.SweepStart
  help:
    app_name: deepclust train
