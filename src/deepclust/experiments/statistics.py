"""Is a difference more than the seeds' noise? Paired tests, and ranks over many data sets."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from deepclust.errors import InputError
from deepclust.experiments.sweeps import LOWER_IS_BETTER

ALPHA = 0.05
MIN_PAIRS = 3
TIE = 0.0005
"""Means that differ by less than this are a tie."""
NO_SPREAD = 1e-12
"""Stands for the deviation of a method with no randomness, which no test could divide by."""
ALL = "all sets"


def row_named(scores: pd.DataFrame, name: str) -> str:
    """Return the one setting that has all of the name's words, such as "model=n2d"."""
    settings = scores["setting"].unique().tolist()
    found = [name] if name in settings else [each for each in settings if {*name.split()} <= {*each.split()}]
    if len(found) != 1:
        problem = "names several rows" if found else "names no row"
        raise InputError(f"{name!r} {problem}. Choose from {', '.join(map(repr, found or settings))}.")
    return found[0]


def paired(scores: pd.DataFrame, metric: str, against: str) -> pd.DataFrame:
    """Return each other setting's mean difference on each data set, with Student's interval and p-value.

    Within a data set, runs are paired by seed. Over all sets, each set's mean difference counts once.
    Both figures have Bonferroni's correction, so all the intervals hold together 95% of the time.
    """
    runs = scores.set_index(["data", "seed", "setting"])[metric].astype(float).unstack(sort=False)
    samples: dict[tuple[str, str], pd.Series] = {}
    for setting in scores["setting"].unique():
        if setting != against:
            differences = (runs[setting] - runs[against]).groupby("data", sort=False)
            samples |= {(setting, data): each.dropna() for data, each in differences}
            if differences.ngroups > 1:
                samples[setting, ALL] = differences.mean().dropna()
    tests = sum(len(each) >= MIN_PAIRS for each in samples.values())
    lines = []
    for (setting, data), each in samples.items():
        low = high = p = np.nan
        if len(each) >= MIN_PAIRS:
            error = each.sem() + NO_SPREAD
            low, high = stats.t.interval(1 - ALPHA / tests, len(each) - 1, each.mean(), error)
            p = min(2 * tests * stats.t.sf(abs(each.mean()) / error, len(each) - 1), 1)
        lines.append((setting, data, len(each), each.mean(), low, high, p))
    return pd.DataFrame(lines, columns=["setting", "data", "pairs", "difference", "low", "high", "p"])


def clear_winner(cells: pd.DataFrame, *, lowest: bool = False) -> str | None:
    """Return the setting that has the best mean on one data set, unless its lead is within the seeds' noise.

    It must lead each other setting by Welch's t-test. With one seed the noise is unknown, so none wins.
    """
    scored = cells[cells["seeds"] > 0].sort_values("mean", ascending=lowest)
    if len(scored) < 2 or scored["seeds"].min() < 2:
        return None
    best, *others = scored.itertuples()
    for other in others:
        samples = [(each.mean, max(each.std, NO_SPREAD), each.seeds) for each in (best, other)]
        p = stats.ttest_ind_from_stats(*samples[0], *samples[1], equal_var=False).pvalue
        if p >= ALPHA or abs(best.mean - other.mean) < TIE:
            return None
    return best.setting


@dataclass(frozen=True)
class Ranking:
    """How the settings fare over the data sets that all of them finished, after Demšar (2006).

    Attributes
    ----------
    table
        By setting, best first: its mean "rank", and its "wins", "ties" and "losses" against `against`.
    p
        Friedman's test that the settings do not differ, or the sign test if there are two.
    critical
        Nemenyi's difference in mean rank that chance seldom reaches.
    """

    table: pd.DataFrame
    against: str
    n_sets: int
    p: float
    critical: float


def ranking(scores: pd.DataFrame, metric: str, against: str | None = None) -> Ranking | None:
    """Return the ranking by each set's mean over seeds, or None with too few sets or settings."""
    means = (
        scores.astype({metric: float})
        .groupby(["data", "setting"], sort=False)[metric]
        .mean()
        .unstack()
        .dropna()
    )
    if metric in LOWER_IS_BETTER:
        means = -means
    n_sets, count = means.shape
    ranks = means.round(3).rank(axis=1, ascending=False)
    if n_sets < MIN_PAIRS or count < 2:
        return None
    table = ranks.mean().sort_values(kind="stable").to_frame("rank")
    against = against or table.index[0]
    leads = means.sub(means[against], axis=0)
    table = table.assign(
        wins=(leads >= TIE).sum(), ties=(leads.abs() < TIE).sum(), losses=(leads <= -TIE).sum()
    )
    decided = int((table["wins"] + table["losses"]).max())
    if not decided or not np.ptp(ranks.to_numpy()):
        p = 1.0
    elif count == 2:
        p = stats.binomtest(int(table["wins"].max()), decided).pvalue
    else:
        p = stats.friedmanchisquare(*ranks.to_numpy().T).pvalue
    critical = stats.studentized_range.ppf(1 - ALPHA, count, np.inf) * np.sqrt(
        count * (count + 1) / (12 * n_sets)
    )
    return Ranking(table, against, n_sets, float(p), float(critical))
