import hydra
import numpy as np
import pytest
from omegaconf import OmegaConf

import deepclust
from deepclust import Dataset
from deepclust.cli.config import CONFIGS, build, build_model, settings_of
from deepclust.engine.plan import SLOTS, make_plan
from deepclust.kinds import find_kind
from deepclust.storage.fingerprint import fingerprint
from deepclust.tags import TAGS, tagged

DEFAULTS = {tag: tagged(tag) for tag in TAGS if tag.startswith((*SLOTS, "trainer", "prepare"))}


def compose(*overrides):
    with hydra.initialize_config_dir(str(CONFIGS), version_base="1.3"):
        return build_model(
            settings_of(hydra.compose("train", list(overrides))), Dataset(name="", rows=[]), None
        )


@pytest.mark.parametrize("name", DEFAULTS)
def test_yaml_repeats_the_python_defaults(name):
    written = OmegaConf.to_container(OmegaConf.load(CONFIGS / f"{name}.yaml"))
    assert fingerprint(build(written)) == fingerprint(DEFAULTS[name]())
    assert set(DEFAULTS[name]().get_params()) - set(written) <= {"n_clusters", "random_state"}


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("n2d", "N2D"),
        ("dec", "DEC"),
        ("idec", "IDEC"),
        ("dtc", "DTC"),
        ("auto", "AutoCluster"),
        ("dcn", "DCN"),
        ("vade", "VaDE"),
        ("dec_da", "DECDA"),
        ("scan", "SCAN"),
        ("turtle", "TURTLE"),
    ],
)
@pytest.mark.parametrize(("data", "kind"), [("ucr", "series"), ("digits", "images")])
def test_hydra_builds_the_same_model_as_python(name, method, data, kind):
    def essence(model):
        found = find_kind({"dtc": "series", "dec_da": "images"}.get(name, kind), None)
        values = np.zeros((100, 1, 8) if found.timed else (100, 1, 8, 8))
        found.normalise_ = "series"
        recipe = found.recipe(values) | {"autoencoder": found.autoencoder}
        plan = make_plan(model.get_params(deep=False), recipe, values.shape[1:], kind)
        return fingerprint(
            vars(plan), model.sample_size, model.outlier_share, model.max_clusters, model.n_clusters
        )

    assert essence(compose(f"model={name}", f"data={data}")) == essence(getattr(deepclust, method)())


def test_paper_presets_follow_the_data_set():
    assert [compose("model=n2d_paper", f"data={data}").prepare.gain for data in ("usps", "mnist")] == [2, 1]
    assert [
        compose("model=idec_paper", f"data={d}").finetune.refresh_interval for d in ("usps", "mnist")
    ] == [30, 140]
    assert [compose("model=idec_paper", f"data={d}").finetune.optimiser for d in ("usps", "mnist")] == [
        "sgd",
        "adam",
    ]


def test_a_file_can_be_given_every_setting_of_either_autoencoder():
    written = set(OmegaConf.load(CONFIGS / "encoder/autoencoder.yaml")) - {"_target_"}
    assert written == {
        name for tag in ("mlp", "temporal") for name in tagged(f"encoder/{tag}")().get_params()
    }
