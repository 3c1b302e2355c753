# @package _global_
kind: table
