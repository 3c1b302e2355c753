import pytest
import torch

from deepclust.nn.centres import barycentres, initial_centres
from deepclust.nn.distances import complexity_invariant


def test_the_euclidean_barycentre_is_the_mean():
    codes = torch.tensor([[0.0, 0], [2, 0], [1, 3]])
    found = barycentres(codes, torch.zeros(3, dtype=torch.long), torch.tensor([[1.2, 0.8]]), "eucl")
    assert found[0].tolist() == pytest.approx([1, 1], abs=0.02)


def test_under_cid_barycentres_keep_the_noisy_clusters_that_means_lose():
    truth, steps = torch.arange(40) % 2, torch.linspace(0, 6.3, 64)
    noise = torch.randn(40, 1, 64, generator=torch.Generator().manual_seed(0))
    codes = 0.6 * noise + truth[:, None, None] * torch.sin(6 * steps) + torch.sin(steps)

    def sizes(init):
        centres = initial_centres(codes, 2, init=init, distance="cid", seed=0)
        return sorted(complexity_invariant(codes, centres).argmin(dim=1).bincount(minlength=2).tolist())

    assert (sizes("barycentres"), sizes("linkage")) == ([20, 20], [0, 40])
