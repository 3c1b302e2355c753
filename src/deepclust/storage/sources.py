"""The source code behind a user's own stage: editing it is a change of settings."""

import ast
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_INSTALLED = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
_first_read: dict[Path, bytes] = {}


def users_modules(name: str) -> dict[Path, str]:
    """Return the file and name of a module, and of every module of the user's that it may import."""
    file = getattr(sys.modules.get(name), "__file__", None)
    found = {Path(file): name} if file and Path(file).is_file() else {}
    if found and name != "__main__":
        found |= dict(_package(name))
    waiting = list(found)
    followed = {name.partition(".")[0]}
    while waiting:
        for imported in {each.partition(".")[0] for each in _imports(waiting.pop())} - followed:
            followed.add(imported)
            new = dict(_package(imported))
            found |= new
            waiting += new
    return found


def source_of(path: Path) -> list[bytes]:
    """Return a file as it is now, and as this process first saw it, which may be the code still running."""
    now = path.read_bytes()
    return [_first_read.setdefault(path, now), now]


def _imports(path: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module


def _package(name: str) -> Iterator[tuple[Path, str]]:
    """Yield every file of a module's top-level package, unless that is deepclust or was installed."""
    top = name.partition(".")[0]
    with suppress(ImportError, ValueError):
        if top == "deepclust" or (spec := importlib.util.find_spec(top)) is None:
            return
        for place in map(Path, spec.submodule_search_locations or [spec.origin or ""]):
            if place.is_absolute() and not any(map(place.is_relative_to, _INSTALLED)):
                for path in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
                    parts = path.relative_to(place.parent).with_suffix("").parts
                    yield path, ".".join(parts).removesuffix(".__init__")
