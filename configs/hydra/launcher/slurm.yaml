# One Slurm task for each job of a sweep. Needs the slurm extra, and a folder that the nodes share.
defaults:
  - submitit_slurm

partition: null
timeout_min: 120
max_num_timeout: 20  # A job that meets the limit is queued again, and goes on from its checkpoint.
cpus_per_task: 2
mem_gb: 8
gpus_per_node: null
array_parallelism: 32
