_target_: own_loss.Informative
balance: 2.0
