"""What the terminal and the page both say about a result."""

from collections.abc import Sequence

from deepclust.engine.numbering import Change
from deepclust.results.records import Summary

MAX_LISTED = 12
REASONS = {
    "valleys": "the rows thin out between that many groups",
    "agreement": "that number comes closest to the most distinct of the groupings that were tried",
}


def _listed(items: Sequence[object]) -> str:
    words = [str(item) for item in items]
    if len(words) > MAX_LISTED:
        words[MAX_LISTED - 1 :] = [f"{len(words) - MAX_LISTED + 1:,} more"]
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def remarks(summary: Summary) -> list[str]:
    """Return sentences on the choice of a number of clusters, sampling, and columns left out as noise."""
    sentences = []
    choice = summary.get("n_clusters_choice")
    if choice and choice["reason"]:
        sentences.append(f"Chose {choice['choice']} clusters, as {REASONS[choice['reason']]}.")
        if choice["runners_up"]:
            how = "It was a close choice." if choice["close"] else "The choice was not close."
            sentences[-1] += f" {how} Next best: {_listed(choice['runners_up'])}."
    if fitted := summary.get("n_rows_fitted"):
        sentences.append(f"All rows are labelled. The fit and its scores are of a random {fitted:,}.")
    if noise := summary.get("noise_columns"):
        sentences.append(f"Left out as noise, with one peak and no tie to another column: {_listed(noise)}.")
    return sentences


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
    if "into" in change:
        return f"Cluster {subject} is merged into cluster {_called(change['into'], names[change['into']])}."
    if "from" in change:
        return (
            f"Cluster {subject} is split off from cluster {_called(change['from'], names[change['from']])}."
        )
    return f"Cluster {subject} is {change['change']}."


def _called(number: int, name: str) -> str:
    return str(number) if name == f"cluster {number}" else f"{number} ({name})"
