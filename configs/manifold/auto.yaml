# @package _global_
# Whatever the recipe for this kind of data has.
manifold: auto
