_target_: own_kind.DNA
word: 2
