"""The styles and scripts of a page, held in the page itself. Nothing is built, and nothing is fetched."""

import base64
import gzip
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup


def page_template(name: str, *packages: str) -> Template:
    """Return a template that has the plotting library, and the front ends of these packages."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(f"deepclust.{package}", "templates") for package in packages]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    styles = "\n".join(file.read_text("utf-8") for _, file in _files(packages, ".css"))
    modules = {
        path: f"data:text/javascript;base64,{_base64(file.read_bytes())}"
        for path, file in _files(packages, ".js")
    }
    assets = {"styles": Markup(styles), "import_map": {"imports": modules}, "plotly": Markup(_plotly())}
    return environment.get_template(name, globals=assets)


def _files(packages: tuple[str, ...], suffix: str) -> Iterator[tuple[str, Traversable]]:
    """Yield each file with the name that a script imports it by, such as "report/map.js"."""
    for package in packages:
        for file in sorted(
            (files(f"deepclust.{package}") / "frontend").iterdir(), key=lambda each: each.name
        ):
            if file.name.endswith(suffix):
                yield f"{package}/{file.name}", file


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


@cache
def _plotly() -> str:
    """Return the plotting library, packed to a third of its size."""
    script = (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
    return _base64(gzip.compress(script, compresslevel=1, mtime=0))
