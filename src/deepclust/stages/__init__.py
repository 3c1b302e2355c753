"""The stages of the pipeline: prepare, encode, fine-tune, manifold, cluster, refine."""
