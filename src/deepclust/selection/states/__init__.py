"""The states of a recording: where it changes, and which of its stretches are alike."""
