# @package _global_
kind: recording
