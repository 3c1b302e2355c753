"""Errors whose message is meant for the user: one line that names the cause and the way out."""

from collections.abc import Iterable
from difflib import get_close_matches


class DeepclustError(Exception):
    """Something that the user can put right. The command line shows it without a traceback."""


class InputError(DeepclustError, ValueError):
    """The data, a setting or a saved model cannot be used."""


class TrainingError(DeepclustError, RuntimeError):
    """Training broke down."""


def suggest(name: object, known: Iterable[object]) -> str:
    """Return a sentence that offers the closest known name, or lists the first few."""
    names = {str(each).casefold(): str(each) for each in known}
    if close := get_close_matches(str(name).casefold(), names, n=1):
        return f"Did you mean {names[close[0]]!r}?"
    return f"Choose from {', '.join(list(names.values())[:12])}{', ...' if len(names) > 12 else '.'}"


def counted(count: int, noun: str) -> str:
    """Return a number and its noun, as "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
