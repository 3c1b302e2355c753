"""The commands. Only this package knows Hydra, OmegaConf and W&B."""
