"""What a GPU needs for repeatable results. Without one, these check torch's switches and stand-in devices."""

import os

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from deepclust import DeepClustering
from deepclust.engine.runner import Runner
from deepclust.nn import devices, views
from deepclust.nn.inference import in_batches
from deepclust.stages.encoders import MLP
from deepclust.training.trainer import Hardware, Trainer

SEEN = []


def switches():
    cudnn = torch.backends.cudnn
    return (
        torch.are_deterministic_algorithms_enabled(),
        cudnn.deterministic,
        cudnn.benchmark,
        dict(os.environ),
    )


class Watched(MLP):
    def augment(self, rows):
        SEEN.append(switches()[:3])
        return rows


def test_a_fit_asks_for_deterministic_kernels_and_puts_the_switches_back(blobs, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "benchmark", True)
    model = DeepClustering(3, encoder=Watched(hidden=[4], steps=2)).fit(blobs[0])
    before = switches()
    model.fit(blobs[0])
    assert set(SEEN) == {(True, True, False)} and switches() == before and before[:3] == (False, False, True)


@pytest.mark.parametrize("matmul", ["highest", "high"])
def test_prediction_has_no_tf32(matmul):
    def allowed():
        return torch.backends.cudnn.allow_tf32, torch.backends.cuda.matmul.allow_tf32

    torch.set_float32_matmul_precision(matmul)
    try:
        found = in_batches(lambda rows: torch.tensor([allowed()]), np.ones((1, 1)), 1, "cpu")
        assert not found.any() and allowed() == (True, matmul == "high")
        assert torch.get_float32_matmul_precision() == matmul
    finally:
        torch.set_float32_matmul_precision("highest")


def test_a_fit_on_the_cpu_seeds_no_other_device(blobs, monkeypatch):
    seeded = []
    for module, name in [
        (torch.cuda, "manual_seed_all"),
        (torch.cuda, "manual_seed"),
        (torch.mps, "manual_seed"),
    ]:
        monkeypatch.setattr(module, name, seeded.append)
    DeepClustering(3, encoder=MLP(hidden=[4], steps=2), finetune="dec", trainer=Trainer(max_steps=2)).fit(
        blobs[0]
    )
    assert not seeded


@pytest.mark.parametrize("name", ["cuda", "mps"])
def test_an_accelerators_generator_is_seeded_saved_and_put_back(name, monkeypatch):
    generator, module = torch.Generator().manual_seed(1), getattr(torch, name)
    monkeypatch.setattr(module, "manual_seed", generator.manual_seed)
    monkeypatch.setattr(module, "get_rng_state", generator.get_state)
    monkeypatch.setattr(module, "set_rng_state", generator.set_state)
    with devices.forked_random_state(name):
        devices.seed_torch(7, name)
        checkpoint = devices.random_state(name)
        first = torch.rand(3, generator=generator)
        devices.set_random_state(checkpoint, name)
        assert generator.initial_seed() == 7 and torch.equal(torch.rand(3, generator=generator), first)
    assert generator.initial_seed() == 1


def test_shifted_images_repeat_their_border_without_asking_for_that_padding(monkeypatch):
    images, sample, grids = torch.rand(5, 1, 9, 14), F.grid_sample, []
    make_grid = F.affine_grid
    monkeypatch.setattr(F, "affine_grid", lambda *a, **k: grids.append(make_grid(*a, **k)) or grids[0])
    monkeypatch.setattr(
        F, "grid_sample", lambda x, grid, align_corners: sample(x, grid, align_corners=align_corners)
    )
    found = views.rotated_and_shifted(images, 30, 0.3)
    torch.testing.assert_close(found, sample(images, grids[0], padding_mode="border", align_corners=False))


def test_the_cache_key_has_the_device_that_a_stage_runs_on(monkeypatch):
    def run(*, has_gpu):
        monkeypatch.setattr("deepclust.training.trainer._is_available", lambda device: has_gpu)
        runner = Runner(0, Trainer(precision=32, threads=1))
        runner.use_cache("cache", np.ones(3))
        runner.hardware = Hardware(runner.trainer, uses_torch=True)  # The plan comes after the cache.
        return runner.run("encoder", None, lambda context: (None, context.trainer.device.type))[1]

    assert [run(has_gpu=True), run(has_gpu=False)] == ["cuda", "cpu"]
