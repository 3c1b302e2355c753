"""SCAN: a row and its nearest neighbours are to get the same cluster."""

import torch
from torch import Tensor

from deepclust.geometry.graph import neighbour_graph
from deepclust.settings import Count
from deepclust.stages.finetune.heads import Heads, entropy_of_sizes
from deepclust.training.finetuning import Batch, State


def inconsistency(own: Tensor, neighbours: Tensor) -> Tensor:
    """Return each head's mean of -log(p_i · p_j), for (heads, rows, clusters) probabilities."""
    return -(own * neighbours).sum(dim=2).clamp_min(1e-30).log().mean(dim=1)


class SCANTuner(Heads):
    """-log(p_i · p_j) - λ H(mean p), where j is drawn from row i's nearest neighbours.

    Parameters
    ----------
    n_neighbors
        How many each row has. At most a third of a cluster of the mean size is used.

    References
    ----------
    Van Gansbeke, Vandenhende, Georgoulis, Proesmans and Van Gool (2020). SCAN: Learning to Classify Images
    without Labels. arXiv:2005.12320.
    """

    n_neighbors: Count = 20

    entropy_weight = 2.0
    learning_rate = 1.0
    decay = "one_cycle"
    batch_size = 512
    max_steps = 500

    def refresh(self, state: State, codes: Tensor) -> Tensor:
        """Return the positions of each row's nearest neighbours."""
        n_clusters = state.biases.shape[-1]
        count = max(min(self.n_neighbors, len(codes) // (3 * n_clusters)), 1)
        nearest = neighbour_graph(self.features(state, codes).float().cpu().numpy(), count + 1)
        return torch.tensor(nearest.positions[:, 1:], device=codes.device)

    def head_losses(self, state: State, batch: Batch) -> Tensor:
        candidates = batch.target  # (rows, neighbours)
        drawn = torch.randint(candidates.shape[1], (len(candidates), 1), device=candidates.device)
        neighbours = batch.rows_at(candidates.gather(1, drawn)[:, 0])
        own = self.head_logits(state, batch.codes).softmax(dim=2)
        theirs = self.head_logits(state, neighbours).softmax(dim=2)
        return inconsistency(own, theirs) - self.entropy_weight * entropy_of_sizes(own)
