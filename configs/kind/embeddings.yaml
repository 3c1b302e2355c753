# @package _global_
kind: embeddings
