"""The best sequence of states, where every change costs something (Viterbi 1967)."""

import numpy as np


def viterbi(scores: np.ndarray, penalty: float) -> np.ndarray:
    """Return the states s that maximise Σ_t scores[t, s_t] - penalty × (the number of changes)."""
    totals = [0.0] * scores.shape[1]
    history = []
    for step in scores.tolist():  # Lists are quicker than arrays of a few values.
        after_change = max(totals) - penalty
        totals = [
            (own if own > after_change else after_change) + gain
            for own, gain in zip(totals, step, strict=True)
        ]
        history.append(totals)
    state = totals.index(max(totals))
    states = []
    for earlier in reversed(history):
        best = max(earlier)
        if earlier[state] < best - penalty:
            state = earlier.index(best)
        states.append(state)
    return np.array(states[::-1])
