# The learned centres after fine-tuning with no manifold, and otherwise k-means.
_target_: null
