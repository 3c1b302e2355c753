"""What the terminal and the page both say about a result."""

from collections.abc import Sequence
from dataclasses import dataclass

from deepclust.engine.numbering import Change
from deepclust.errors import counted
from deepclust.results.records import ClusterRecord, Summary

MAX_LISTED, MAX_TOTALS = 12, 3
REASONS = {
    "valleys": "the rows thin out between them",
    "agreement": "the methods that were tried agree best on them",
}


@dataclass
class TreeLine:
    """A cluster in the tree of levels.

    One that stays whole over several levels has one line for all of them.
    """

    depth: int
    numbers: dict[int, int]
    share: float
    text: str


def _listed(items: Sequence[object]) -> str:
    words = [str(item) for item in items]
    if len(words) > MAX_LISTED:
        words[MAX_LISTED - 1 :] = [f"{len(words) - MAX_LISTED + 1:,} more"]
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def remarks(summary: Summary) -> list[str]:
    """Return the `choices`, and a sentence on any columns that were left out as noise."""
    noise = summary.get("noise_columns")
    if not noise:
        return choices(summary)
    return [
        *choices(summary),
        f"Left out as noise, with one peak and no tie to another column: {_listed(noise)}.",
    ]


def choices(summary: Summary) -> list[str]:
    """Return sentences on the number of clusters, the levels, known groups and sampling."""
    sentences = []
    choice = summary.get("n_clusters_choice")
    if choice and choice["choice"] != summary["n_clusters"]:
        how = "edited" if summary.get("changes") else "taken from another level"
        sentences.append(
            f"The fit found {choice['choice']} clusters, and these {summary['n_clusters']} are {how}."
        )
    elif choice and choice["reason"] and not summary.get("changes"):
        sentences.append(f"{choice['choice']} clusters are the most distinct: {REASONS[choice['reason']]}.")
        if choice["runners_up"]:
            how = "It was a close choice." if choice["close"] else "The choice was not close."
            sentences[-1] += f" {how} Next best: {_listed(choice['runners_up'])}."
    sentences += [*_other_levels(summary), *restating(summary)]
    if n_known := summary.get("n_known"):
        scored = " The scores against the true labels leave them out." if "ari" in summary["metrics"] else ""
        sentences.append(
            f"The groups of {counted(n_known, 'row')} were known, and guided the clusters.{scored}"
        )
    if fitted := summary.get("n_rows_fitted"):
        sentences.append(f"All rows are labelled. The fit and its scores are of a random {fitted:,}.")
    return sentences


def restating(summary: Summary) -> list[str]:
    """Return a sentence if the clusters only restate one or two columns."""
    columns = summary.get("restated_columns")
    if not columns:
        return []
    them = "it" if len(columns) == 1 else "them"
    return [
        f"These clusters only restate {_listed(columns)}. To look past {them}, give {them} to --describe."
    ]


def totals(cluster: ClusterRecord, n_rows: int) -> str:
    """Return a cluster's share of the rows, and of the totals that differ most from that."""
    share = cluster["size"] / n_rows
    telling = sorted(cluster["totals"].items(), key=lambda each: -abs(each[1] - share))[:MAX_TOTALS]
    return _listed([f"{share:.0%} of the rows", *(f"{part:.0%} of {name}" for name, part in telling)])


def _other_levels(summary: Summary) -> list[str]:
    count = summary["n_clusters"]
    sentences = []
    for detail, others in (
        ("more", [each for each in summary["levels"] if each > count]),
        ("less", [each for each in summary["levels"] if each < count]),
    ):
        if others:
            levels = "level" if len(others) == 1 else "levels"
            sentences.append(f"For {detail} detail, look at the {levels} with {_listed(others)}.")
    return [" ".join(sentences)] if sentences and "tree" in summary else []


def tree_lines(summary: Summary) -> list[TreeLine]:
    """Return the tree of levels, with each cluster followed by its parts."""
    lines: list[TreeLine] = []
    line_of: dict[tuple[int, int | None], TreeLine] = {}
    levels = summary["levels"]
    for branch in summary.get("tree", []):
        depth = levels.index(branch["level"])
        above = line_of.get((depth - 1, branch["parent"]))
        if above is not None and above.share == branch["share"]:
            line = above
        else:
            line = TreeLine(above.depth + 1 if above else 0, {}, branch["share"], branch["description"])
            lines.append(line)
        if branch["is_named"] and (line is not above or branch["level"] == summary["n_clusters"]):
            line.text = branch["name"]
        line.numbers[branch["level"]] = branch["cluster"]
        line_of[depth, branch["cluster"]] = line
    return lines


def changes(summary: Summary) -> list[str]:
    """Return sentences on what an edit or a refit did to the clusters."""
    if "changes" not in summary:
        return []
    names = [cluster["name"] for cluster in summary["clusters"]]
    return [_sentence(change, names) for change in summary["changes"]] or [
        "No cluster is new, gone, split or merged."
    ]


def _sentence(change: Change, names: list[str]) -> str:
    subject = _called(change["cluster"], change.get("name") or names[change["cluster"]])
    if change["change"] == "moved":
        target = _called(change["into"], names[change["into"]])
        return f"Moved {counted(change['n_rows'], 'row')} from cluster {subject} to cluster {target}."
    if "into" in change:
        return f"Cluster {subject} is merged into cluster {_called(change['into'], names[change['into']])}."
    if "from" in change:
        return (
            f"Cluster {subject} is split off from cluster {_called(change['from'], names[change['from']])}."
        )
    return f"Cluster {subject} is {change['change']}."


def _called(number: int, name: str) -> str:
    return str(number) if name == f"cluster {number}" else f"{number} ({name})"
