"""An edit to a user's code is a change of settings."""

import importlib
import sys
from pathlib import Path

import pytest

from deepclust.storage.fingerprint import fingerprint

FILES = {
    "edited_stage.py": """
from deepclust.stages.finetune import FineTune
from deepclust.stages.refine import SelfTrain
import edited_helper
class Tune(FineTune): pass
class Refine(SelfTrain): pass
""",
    "edited_helper.py": "def late():\n    from edited_parts.inner import deep\n",
    "edited_parts/inner/deep.py": "from .. import sibling\n",
    "edited_parts/sibling.py": "WIDTH = 1\n",
    "unrelated.py": "",
}


@pytest.fixture
def module(monkeypatch, tmp_path):
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("edited_stage")
    del sys.modules["edited_stage"], sys.modules["edited_helper"]


@pytest.mark.parametrize("name", FILES)
def test_whatever_a_stage_may_import_counts_and_nothing_else(name, module):
    before = fingerprint(module.Tune())
    Path(name).write_text(FILES[name] + "EDITED = True\n")
    assert (fingerprint(module.Tune()) == before) == (name == "unrelated.py")


@pytest.mark.parametrize(("slot", "name"), [("finetune", "Tune"), ("refine", "Refine")])
def test_a_sweep_runs_a_job_again_after_an_edit(slot, name, module, cli):
    quick = ["encoder.hidden=[4]", "trainer.max_steps=1", "report=false"]
    command = ["train", "-m", "model=dec", f"{slot}._target_=edited_stage.{name}", *quick]
    cli(*command)
    assert "already done" in cli(*command).out
    Path("edited_parts/sibling.py").write_text("WIDTH = 2\n")
    assert "already done" not in cli(*command).out


def test_each_definition_in_a_notebook_is_new_code():
    def cell():
        names = {"__name__": "notebook"}
        exec("from deepclust.stages.encoders import MLP\nclass Mine(MLP): pass", names)
        return names["Mine"]

    first = cell()
    assert fingerprint(first()) == fingerprint(first()) != fingerprint(cell()())
