# @package _global_
# Told from the file, or from the data's shape.
kind: auto
