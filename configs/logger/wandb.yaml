# Offline unless you ask: nothing prompts or uploads.
_target_: deepclust.cli.tracking.Wandb
mode: ${oc.env:WANDB_MODE,offline}
project: ${oc.env:WANDB_PROJECT,deepclust}
entity: null
