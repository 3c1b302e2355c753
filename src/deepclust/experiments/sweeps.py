"""From a folder of runs to cells of mean and spread."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import pandas as pd

from deepclust.errors import InputError
from deepclust.experiments.published import published
from deepclust.experiments.titles import OWN_START, data_title, setting_title
from deepclust.results.records import Record, read_result

METRICS = ("acc", "nmi", "ami", "ari", "auc")
LOWER_IS_BETTER = ("seconds",)
COLUMN_KEYS = ("data", "data.name", "data.path")


def read_runs(folder: Path) -> list[Record]:
    """Return the record of every run under `folder`, oldest first."""
    runs = [result for path in sorted(folder.rglob("result.json")) if (result := read_result(path.parent))]
    if not runs:
        raise InputError(f"{folder} holds no runs: there is no result.json under it.")
    return sorted(runs, key=lambda run: run.get("finished", 0))


def flatten(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return nested settings under dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat


def per_run_scores(runs: list[Record]) -> pd.DataFrame:
    """Return a line for each run: its setting, data, seed, status, scores, and the published scores.

    A setting is named after what the sweep varied. Runs share a setting and a data name only if they
    differ in nothing but the seed; the same run found twice counts once.
    """
    facts = [flatten(run["settings"]) | {"data.content": run.get("data_fingerprint")} for run in runs]
    shown = [fact | run.get("choices", {}) for fact, run in zip(facts, runs, strict=True)]
    given = dict.fromkeys(key for run in runs for key in run.get("overrides", []))
    keys = [k for k in given if k not in ("seed", *COLUMN_KEYS) and len({repr(s.get(k)) for s in shown}) > 1]
    data = [str(run.get("data") or run.get("choices", {}).get("data")) for run in runs]
    keys += _hidden_differences(
        facts, [(_label(_varied(s, keys)), name) for s, name in zip(shown, data, strict=True)]
    )
    lines = []
    for run, values, name in zip(runs, shown, data, strict=True):
        is_tested_apart = values.get("data.split") == "test"
        paper = {} if is_tested_apart else published(run.get("choices", {}), name)
        seconds = run.get("seconds", {})
        varied = _varied(values, keys)
        scores = run.get("metrics", {})
        lines.append(
            {
                "setting": _label(varied),
                "title": setting_title(varied),
                "data": name,
                "seed": run["settings"].get("seed"),
                "status": run["status"],
                "position": run.get("position", 0),
                "seconds": seconds.get("fit", seconds.get("total")) if scores else None,
                **{metric: scores.get(metric) for metric in (*METRICS, "silhouette_input")},
                **{f"published_{metric}": paper.get(metric) for metric in METRICS},
                "source": paper.get("source"),
                "split": "test" if is_tested_apart else "all",
                "encoder_seed": values.get("encoder_seed"),
                "scored": bool(scores),
            }
        )
    table = pd.DataFrame(lines).sort_values("scored", kind="stable")
    table = table.drop_duplicates(["setting", "data", "seed"], keep="last").sort_index()
    return table.sort_values("position", kind="stable").drop(columns="position")


def _varied(values: dict[str, Any], keys: list[str]) -> dict[str, Any]:
    """Return what names a run's row: the values of these keys, or else its model; and our own start."""
    varied = {key: values[key] for key in keys if key in values} or {"model": values.get("model")}
    key, _, start = OWN_START.partition("=")
    return varied | {key: start} if values.get(key) == start else varied


def _label(varied: dict[str, Any]) -> str:
    return " ".join(f"{key}={value}" for key, value in varied.items())


def with_titles(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the runs with a paper's names for their settings and data, wherever those stay distinct."""
    titles = {"setting": scores["title"], "data": scores["data"].map(data_title)}
    distinct = {column: each for column, each in titles.items() if each.nunique() == scores[column].nunique()}
    return scores.assign(**distinct)


def _hidden_differences(facts: list[dict[str, Any]], cells: list[tuple[str, str]]) -> list[str]:
    """Return the settings that differ within a cell, such as a default that was edited between two sweeps."""
    by_cell = defaultdict(list)
    for fact, cell in zip(facts, cells, strict=True):
        by_cell[cell].append(fact)
    keys = set()
    for group in by_cell.values():
        for key in set().union(*group) - {"seed"}:
            values = {repr(fact.get(key)) for fact in group}
            if key == "data.content":
                values.discard("None")  # A job that failed before it had read its data.
            if len(values) > 1:
                keys.add(key)
    return sorted(keys)


def cells(scores: pd.DataFrame) -> pd.DataFrame:
    """Return a line for each metric, setting and data set: mean, sample deviation, counts and published."""
    metrics = [metric for metric in METRICS if scores[metric].notna().any()]
    unlabelled = scores["scored"] & scores["acc"].isna()
    metrics += ["silhouette_input"] if unlabelled.any() or not metrics else []
    metrics += ["seconds"] if scores["seconds"].notna().any() else []
    lines = []
    for metric in metrics:
        for (setting, data), runs in scores.groupby(["setting", "data"], sort=False):
            values = runs[metric].dropna().astype(float)
            paper = runs.iloc[0].get(f"published_{metric}")
            lines.append(
                {
                    "metric": metric,
                    "setting": setting,
                    "data": data,
                    "mean": values.mean(),
                    "std": values.std(),
                    "seeds": len(values),
                    "failed": int((~runs["scored"]).sum()),
                    "with_empty_cluster": int((runs["scored"] & (runs["status"] != "ok")).sum()),
                    "published": float("nan") if pd.isna(paper) else paper,
                    "source": "" if pd.isna(paper) else runs.iloc[0]["source"],
                    "split": runs.iloc[0]["split"],
                    "one_encoder": len(runs) > 1 and bool(runs["encoder_seed"].notna().all()),
                }
            )
    return pd.DataFrame(lines)


def mean_cells(cells: pd.DataFrame) -> pd.DataFrame:
    """Return each setting's mean over the data sets, for one metric. A setting that lacks a set has no seeds.

    The sets' runs are independent, so the deviation of that mean is √(Σ s²) / sets.
    """
    n_sets = cells["data"].nunique()
    lines = []
    for _, part in cells.groupby("setting", sort=False):
        is_complete = part["mean"].count() == n_sets
        summary = {
            "mean": part["mean"].mean(),
            "std": part["std"].pow(2).sum() ** 0.5 / n_sets,
            "seeds": part["seeds"].min() if is_complete else 0,
            "failed": 0,
            "published": part["published"].mean() if part["published"].count() == n_sets else float("nan"),
        }
        lines.append(part.iloc[0].to_dict() | summary)
    return pd.DataFrame(lines)
