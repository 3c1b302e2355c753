"""Build the API reference from the docstrings, and refuse one that leaves a parameter out.

    python scripts/api.py [FOLDER]

The pages go to outputs/api, or to the folder that is given.
"""

import dataclasses
import inspect
import sys
import typing
from importlib import import_module
from pathlib import Path

import docstring_parser

from deepclust.kinds import Kind

SLOTS = ("encoders", "finetune", "manifolds", "clusterers", "refine")
MODULES = ["deepclust", "deepclust.fitted", *(f"deepclust.stages.{slot}" for slot in SLOTS)]
MODULES += ["deepclust.stages.prepare", "deepclust.training.trainer", "deepclust.kinds.base"]
MODULES += [f"deepclust.kinds.{part}" for part in ("reader", "preparer", "describer")]


def public():
    """Yield the name and the object of each public class and function."""
    for module in map(import_module, MODULES):
        own = [
            name for name, each in vars(module).items() if getattr(each, "__module__", "") == module.__name__
        ]
        for name in getattr(module, "__all__", own):
            each = getattr(module, name)
            if callable(each) and not name.startswith("_") and not typing.is_typeddict(each):
                setattr(module, name, each)  # pdoc does not see what a module imports late.
                yield name, each


def undocumented(definition, sources):
    """Return what the docstrings of `sources` leave unsaid of a class or a function."""
    if not sources[0].__doc__:
        return ["a docstring"]
    parsed = (docstring_parser.parse(each.__doc__ or "", docstring_parser.Style.NUMPYDOC) for each in sources)
    named = {
        name.strip("* ") for each in parsed for entry in each.params for name in entry.arg_name.split(",")
    }
    return [name for name in inspect.signature(definition).parameters if name not in {*named, "self"}]


def gaps():
    """Yield each public name with what its docstring lacks. Methods count on the package's own classes."""
    for name, each in public():
        yield name, undocumented(each, getattr(each, "__mro__", [each]))
        is_own_class = inspect.isclass(each) and name in ("Fitted", *import_module("deepclust").__all__)
        if is_own_class and not issubclass(each, Kind):  # A kind's methods are those that its bases explain.
            for method, code in vars(each).items():
                if inspect.isfunction(code) and not method.startswith("_") and "deepclust" in code.__module__:
                    yield f"{name}.{method}", undocumented(code, [code])


def main():
    if missing := [f"{name} lacks {', '.join(lacking)}" for name, lacking in gaps() if lacking]:
        sys.exit("\n".join(missing))
    import pdoc

    for _, each in public():  # A setting's bounds would swamp its type.
        for typed in (each, each.__init__) if dataclasses.is_dataclass(each) else ():
            hints = typing.get_type_hints(typed)
            typed.__annotations__ = {name: hints[name] for name in typed.__annotations__}
    pdoc.render.configure(docformat="numpy", show_source=False, search=False)
    pdoc.pdoc(*MODULES, output_directory=Path(sys.argv[1] if sys.argv[1:] else "outputs/api"))


if __name__ == "__main__":
    main()
