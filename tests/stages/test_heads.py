import math

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from sklearn.metrics import adjusted_rand_score

from deepclust import SCAN, TURTLE, load
from deepclust.stages.encoders import MLP
from deepclust.stages.finetune import SCANTuner, TURTLETuner
from deepclust.stages.finetune.heads import entropy_of_sizes
from deepclust.stages.finetune.scan import inconsistency
from deepclust.stages.finetune.turtle import learned_logits
from deepclust.training.finetuning import State

METHODS = [(SCAN, SCANTuner(max_steps=80, heads=4)), (TURTLE, TURTLETuner(max_steps=120, heads=4))]


def test_scans_two_terms():
    own = torch.tensor([[[0.9, 0.1], [0.1, 0.9]]])
    neighbours = torch.tensor([[[0.8, 0.2], [0.5, 0.5]]])
    assert inconsistency(own, neighbours).item() == pytest.approx(-(math.log(0.74) + math.log(0.5)) / 2)
    assert entropy_of_sizes(own).item() == pytest.approx(math.log(2))


def test_turtles_inner_loop_is_gradient_descent_on_a_linear_classifier():
    generator = torch.Generator().manual_seed(0)
    features = torch.randn(20, 4, generator=generator)
    labels = torch.randn(20, 3, generator=generator).softmax(dim=1)
    weights = torch.zeros(4, 3, requires_grad=True)
    optimiser = torch.optim.SGD([weights], lr=0.5)
    for _ in range(3):
        optimiser.zero_grad()
        F.cross_entropy(features @ weights, labels).backward()
        optimiser.step()
    torch.testing.assert_close(learned_logits(features, labels[None], 3, 0.5)[0], features @ weights.detach())


def test_the_head_with_the_lowest_loss_labels():
    tuner, codes = SCANTuner(heads=3), torch.eye(4)
    state = State(tuner.start(codes, 2, seed=0))
    state.running_losses = torch.tensor([0.3, -0.2, 0.1])
    torch.testing.assert_close(tuner.logits(state, codes), tuner.head_logits(state, codes)[1])


@pytest.mark.parametrize(("method", "tuner"), METHODS)
@pytest.mark.parametrize("encoder", ["auto", None])
def test_the_groups_are_found_and_a_saved_model_agrees(blobs, method, tuner, encoder):
    X, y = blobs
    model = method(3, encoder=encoder, finetune=tuner, random_state=0).fit(X)
    assert adjusted_rand_score(y, model.labels_) == 1
    model.save("model")
    np.testing.assert_array_equal(load("model").predict(X), model.labels_)


@pytest.mark.parametrize(("method", "tuner"), METHODS)
def test_the_encoder_stays_frozen(blobs, method, tuner):
    model = method(3, encoder=MLP(hidden=[8], steps=20), finetune=tuner, random_state=0).fit(blobs[0])
    np.testing.assert_array_equal(model.codes_, model.pretrained_.transform(model.prepared_))
