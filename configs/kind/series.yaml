# @package _global_
kind: series
