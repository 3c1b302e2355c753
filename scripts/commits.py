"""Running another commit's deepclust beside this one's."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[1]


@contextmanager
def environment_of(commit):
    """Yield the environment in which a new process imports that commit, or with None, this checkout."""
    with tempfile.TemporaryDirectory() as folder:
        if commit:
            archive = subprocess.check_output(["git", "archive", commit, "src"], cwd=ROOT)
            subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield os.environ | {"PYTHONPATH": str(Path(folder if commit else ROOT, "src"))}
