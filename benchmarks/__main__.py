"""Run suites beside their peers, and make the docs' tables and charts of the results."""

import argparse
import inspect
import warnings
from pathlib import Path

from benchmarks import docs
from benchmarks.records import RESULTS, Options, save
from benchmarks.suites import SUITES
from deepclust.cli.terminal import one_line_errors


def parser() -> argparse.ArgumentParser:
    """Return the parser of `python -m benchmarks`."""
    main = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    commands = main.add_subparsers(dest="command", required=True)
    commands.add_parser("list", help="say what each suite measures")
    commands.add_parser("docs", help="make the tables and charts of the docs anew")
    run = commands.add_parser("run", help="run suites, and keep their measurements")
    run.add_argument("suites", nargs="+", choices=SUITES, metavar="SUITE")
    run.add_argument("--only", nargs="+", default=(), metavar="NAME", help="just these sets or cases")
    run.add_argument("--seeds", nargs="+", type=int, default=Options.seeds)
    run.add_argument("--peers", action=argparse.BooleanOptionalAction, default=True)
    run.add_argument("--out", type=Path, default=RESULTS, help="the folder for SUITE.csv")
    return main


def main(arguments: list[str] | None = None) -> None:
    """Do what the command line asks."""
    asked = parser().parse_args(arguments)
    if asked.command == "list":
        for name, suite in SUITES.items():
            print(f"{name:14} {(inspect.getdoc(suite) or '').splitlines()[0]}")
    elif asked.command == "docs":
        docs.write()
    else:
        options = Options(seeds=tuple(asked.seeds), peers=asked.peers, only=tuple(asked.only))
        for name in asked.suites:
            print(f"Saved in {save(name, SUITES[name](options), asked.out)}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # The peers warn of every fit that does not converge.
    with one_line_errors():
        main()
