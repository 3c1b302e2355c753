# The centres that fine-tuning learned.
_target_: deepclust.stages.clusterers.Centres
