# @package _global_
kind: images
