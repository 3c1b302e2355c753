# @package _global_
kind: log
