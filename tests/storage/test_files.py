import os
from pathlib import Path

import pytest

from deepclust.storage.files import replacing, replacing_files

OLD = {"a": "old", "deep/b": "old", "gone/c": "old"}
NEW = {"a": "new", "deep/b": "new", "fresh/d": "new"}
USERS = {"notes": "mine", "deep/sketch": "mine"}


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def swap(folder):
    with replacing_files(folder, OLD | NEW) as aside:
        fill(aside, NEW)


def shown(folder):
    return {name: (folder / name).read_text() for name in OLD | NEW | USERS if (folder / name).exists()}


def test_a_kill_at_any_point_leaves_the_old_files_or_the_new_and_the_next_write_tidies_up(kills):
    fill(Path("out"), OLD | USERS)
    copies = kills("out", lambda: swap(Path("out")))
    seen = [shown(copy) for copy in copies]
    assert all(each in (OLD | USERS, NEW | USERS) for each in seen)
    assert seen[0] != seen[-1]
    for copy in copies:
        swap(copy)
        left = {path.relative_to(copy).as_posix() for path in copy.rglob("*") if not path.is_symlink()}
        assert left == {*NEW, *USERS, "deep", "fresh"}


def test_on_a_disk_without_links_old_and_new_files_never_mix(kills, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    fill(Path("out"), OLD)
    assert all(len(set(shown(copy).values())) <= 1 for copy in kills("out", lambda: swap(Path("out"))))
    assert shown(Path("out")) == NEW


def test_a_failure_while_writing_changes_nothing():
    fill(Path("out"), OLD)
    with pytest.raises(MemoryError), replacing_files(Path("out"), OLD) as aside:
        fill(aside, NEW)
        raise MemoryError
    assert shown(Path("out")) == OLD and not list(Path("out").glob(".*"))


def test_the_next_write_of_a_file_clears_what_a_kill_left(kills):
    def write(folder):
        with replacing(folder / "labels.csv") as temporary:
            temporary.write_text("rows")

    [killed] = kills("out", lambda: write(Path("out")))
    assert list(killed.glob(".new-*"))
    write(killed)
    assert [path.name for path in killed.iterdir()] == ["labels.csv"]
