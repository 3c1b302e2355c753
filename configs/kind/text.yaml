# @package _global_
kind: text
