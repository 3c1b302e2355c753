_target_: own_augmentation.Jittered
hidden: [256, 256]
shift: 0.05
