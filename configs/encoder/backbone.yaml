# A pretrained timm network for photos.
_target_: deepclust.stages.encoders.Backbone
name: vit_small_patch14_dinov2.lvd142m
size: 168
crop: true
