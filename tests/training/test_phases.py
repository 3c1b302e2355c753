import signal
import sys
from pathlib import Path

import numpy as np
import pytest
import timm
import torch

from deepclust import DEC, AutoCluster, DeepClustering
from deepclust.errors import InputError, TrainingError
from deepclust.progress import Watcher, watching
from deepclust.stages.encoders import MLP, Backbone
from deepclust.stages.finetune import FineTune
from deepclust.stages.refine import SelfTrain
from deepclust.training.finetuning import TuningPhase
from deepclust.training.phase import Phase, Schedule
from deepclust.training.trainer import Context, Trainer


def test_an_epoch_visits_every_row_in_full_batches():
    phase = Phase(
        "test", np.zeros((9, 1), np.float32), Schedule(steps=9, batch_size=4, learning_rate=1), Context()
    )
    batches = [phase.batch_at(step).tolist() for step in range(3)]
    assert [len(batch) for batch in batches] == [4, 4, 4]
    assert set(np.concatenate(batches)) == set(range(9))


def test_one_step_moves_the_centres_and_the_encoder(blobs):
    model = DEC(3, encoder=MLP(hidden=[8], steps=5), finetune=FineTune(max_steps=1), random_state=0).fit(
        blobs[0]
    )
    tuned = model.stages_.finetune
    assert (tuned.steps_, tuned.stop_reason_) == (1, "step limit")
    assert not np.array_equal(tuned.centres_, tuned.initial_["centres"])
    assert not np.array_equal(
        tuned.encoder_.weights_[0]["1.weight"], model.pretrained_.weights_[0]["1.weight"]
    )


def test_the_target_is_over_the_whole_set_whatever_the_batch_size(blobs, monkeypatch):
    targets, refresh = [], TuningPhase.refresh
    monkeypatch.setattr(
        TuningPhase, "refresh", lambda self: (refresh(self), targets.append(self.target.numpy()))[0]
    )
    for size in (7, 150):
        tuning = FineTune(max_steps=1, batch_size=size)
        model = DEC(
            3,
            encoder=MLP(hidden=[8], steps=5),
            finetune=tuning,
            trainer=Trainer(precision=32),
            outlier_share=0,
            random_state=0,
        )
        model.fit(blobs[0])
    weights = model.initial_probabilities_**2 / model.initial_probabilities_.sum(axis=0)
    np.testing.assert_array_equal(targets[0], targets[2])
    np.testing.assert_allclose(targets[0], weights / weights.sum(axis=1, keepdims=True), atol=1e-5)


def test_fine_tuning_stops_when_the_labels_settle(blobs):
    tuning = FineTune(max_steps=500, refresh_interval=5)
    tuned = (
        DEC(3, encoder=MLP(hidden=[16], steps=100), finetune=tuning, random_state=0)
        .fit(blobs[0])
        .stages_.finetune
    )
    assert tuned.stop_reason_ == "converged" and tuned.steps_ < 500


class Killer(Watcher):
    """Notes each step, and dies at one of them."""

    def __init__(self, at=None):
        self.at, self.seen = at, []

    def curve(self, phase, step, values):
        if (phase, step) == self.at:
            raise MemoryError
        self.seen.append((phase, step))


@pytest.mark.parametrize("phase", ["layer2", "pretrain", "finetune", "refine"])
def test_a_killed_run_goes_on_from_its_checkpoint_and_ends_the_same(phase, tmp_path):
    images = np.random.default_rng(0).random((60, 1, 8, 8))
    stages = {
        "encoder": MLP(hidden=[8], steps=12, layer_steps=12, noise=0.1, batch_size=16),
        "finetune": FineTune(max_steps=12, refresh_interval=5, tolerance=0, batch_size=16),
        "refine": SelfTrain(steps=12, batch_size=8),
    }
    model = DeepClustering(3, **stages, trainer=Trainer(checkpoint_seconds=0), random_state=0)
    unbroken = model.fit(images).probabilities_, model.codes_
    model.set_params(cache_dir=tmp_path)
    with watching(Killer((phase, 8))), pytest.raises(MemoryError):
        model.fit(images)
    with watching(again := Killer()):
        model.fit(images)
    assert [step for name, step in again.seen if name == phase] == [8, 9, 10, 11, 12]
    np.testing.assert_array_equal(model.probabilities_, unbroken[0])
    np.testing.assert_array_equal(model.codes_, unbroken[1])
    assert not list(tmp_path.glob("*.partial"))


def test_a_loss_that_turns_nan_stops_the_run(blobs):
    encoder = MLP(hidden=[8], steps=200, optimiser="sgd", learning_rate=1e12, decay="none")
    with pytest.raises(TrainingError, match="pretrain loss became NaN"):
        DEC(3, encoder=encoder).fit(blobs[0])


@pytest.mark.parametrize("devices", [2, -1, "auto", [0, 1]])
def test_several_devices_are_refused(devices, blobs):
    with pytest.raises(InputError, match="one device"):
        AutoCluster(3, trainer=Trainer(devices=devices)).fit(blobs[0])


def test_fitting_leaves_the_callers_threads_and_random_numbers_alone(blobs):
    threads, state = torch.get_num_threads(), torch.get_rng_state()
    model = DeepClustering(
        3, encoder=MLP(hidden=[8], steps=2), trainer=Trainer(threads=1), random_state=0
    ).fit(blobs[0])
    assert model.hardware_["threads"] == 1
    assert torch.get_num_threads() == threads and torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize(
    ("sent", "raised"), [(signal.SIGINT, KeyboardInterrupt), (signal.SIGTERM, SystemExit)]
)
def test_a_signal_stops_training_as_it_would_any_program(sent, raised, blobs):
    class Sender(Watcher):
        def curve(self, *_):
            signal.raise_signal(sent)

    before = signal.signal(
        signal.SIGINT, signal.default_int_handler
    )  # A background job starts with it ignored.
    with pytest.raises(raised) as stopped, watching(Sender()):
        DeepClustering(3, encoder=MLP(hidden=[4], steps=50)).fit(blobs[0])
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert getattr(stopped.value, "code", 143) == 143


@pytest.mark.parametrize(
    ("shape", "stages"),
    [
        (
            (1, 8, 8),
            {"encoder": MLP(hidden=[4], layer_steps=1), "finetune": "dec", "refine": "self_training"},
        ),
        ((1, 8, 8), {"encoder": "orientations"}),
        ((3, 8, 8), {"encoder": Backbone(name="test_vit.r160_in1k", size=32)}),
        ((1, 16), {"encoder": "kernels"}),
    ],
)
def test_every_network_runs_on_the_trainers_device(shape, stages, monkeypatch):
    marked, moves, move, create = torch.device("cpu", 0), set(), torch.Tensor.to, timm.create_model

    def watched(tensor, *arguments, **options):
        if sys._getframe(1).f_code.co_name == "in_batches":
            moves.add(arguments[0])
        return move(tensor, *arguments, **options)

    monkeypatch.setattr(timm, "create_model", lambda name, pretrained, **options: create(name, **options))
    monkeypatch.setattr(Trainer, "device", marked)  # The CPU by another name than the default.
    monkeypatch.setattr(torch.Tensor, "to", watched)
    rows = np.random.default_rng(0).random((30, *shape))
    DeepClustering(2, **stages, trainer=Trainer(max_steps=1), random_state=0).fit(rows).assign(rows)
    assert moves == {marked}


def test_a_stray_checkpoint_is_not_resumed_under_slurm(blobs, monkeypatch):
    for name in ("SLURM_NTASKS", "SLURM_JOB_NAME"):
        monkeypatch.setenv(name, "1")
    Path("hpc_ckpt_1.ckpt").write_text("another job's")
    model = DEC(3, encoder=MLP(hidden=[8], steps=5), finetune=None, random_state=0).fit(blobs[0])
    assert model.curves_["pretrain"][0]["step"] == 1
