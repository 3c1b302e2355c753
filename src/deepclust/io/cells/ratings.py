"""The words of common rating scales. A reader gives each answer a score, of which only the order counts."""

import functools
import re
from collections.abc import Callable, Iterable

NO_ANSWERS = {
    *("don't know", "do not know", "dont know", "not sure", "unsure", "no opinion", "no answer", "unknown"),
    *("not applicable", "does not apply", "prefer not to say", "prefer not to answer", "refused", "na"),
}

_INTENSITIES = {
    **dict.fromkeys(["slightly", "a little", "a bit", "mildly"], 1.0),
    **dict.fromkeys(["somewhat", "rather", "partly", "partially", "tend to"], 1.5),
    **dict.fromkeys(["moderately", "fairly"], 2.0),
    **dict.fromkeys(["mostly", "quite"], 2.5),
    "": 3.0,
    **dict.fromkeys(["very", "strongly", "highly", "very much", "much", "a lot"], 4.0),
    **dict.fromkeys(["extremely", "completely", "totally", "fully", "definitely", "very strongly"], 5.0),
}
_DENIALS = {"not at all": -0.9, "not": -0.6, "not very": -0.3, "not so": -0.3, "not too": -0.3}
_NEGATIVE_PREFIXES = ("un", "dis", "in", "im")
_OPPOSITES = {
    "useful": ["useless"],
    "easy": ["difficult", "hard"],
    "positive": ["negative"],
    "support": ["oppose"],
    "favor": ["oppose"],
    "true": ["false"],
    "high": ["low"],
    "better": ["worse"],
    "more": ["less"],
}
"""The opposites that no prefix makes."""
_ADVERBS = "|".join(sorted(filter(None, [*_INTENSITIES, *_DENIALS]), key=len, reverse=True))
_DEGREE = re.compile(rf"^({_ADVERBS}) | ({_ADVERBS})$")
_MIDDLE = re.compile(
    r"(neutral|neither)\b.*|undecided|medium|med|mid|middle|moderate|average|normal"
    r"|(about )?the same|no change"
)
_LADDERS = {
    "frequency": [
        "never|none of the time|no",
        "almost never|hardly ever|very rarely",
        "rarely|seldom|a little of the time",
        "occasionally|once in a while",
        "sometimes|some of the time",
        "about half the time",
        "fairly often|quite often",
        "often|frequently",
        "very often|very frequently|usually|most of the time",
        "almost always",
        "always|all the time|all of the time",
    ],
    "period": [
        "never|not at all",
        "once a year or less|less than once a year",
        "yearly|annually|once a year",
        "a few times a year|several times a year|quarterly",
        "less than once a month|less than monthly",
        "monthly|once a month|once a month or less",
        "a few times a month|several times a month|fortnightly",
        "weekly|once a week",
        "a few times a week|several times a week|several days",
        "more than half the days",
        "nearly every day|almost every day|almost daily",
        "daily|once a day|every day",
        "several times a day|hourly",
    ],
    "extent": [
        "not at all|none",
        "not much|very little|hardly",
        "slightly|a little|a little bit",
        "somewhat|some",
        "moderately|a moderate amount|fairly",
        "quite a bit|quite a lot|considerably",
        "very|very much|a lot",
        "extremely|completely|a great deal",
    ],
    "certainty": [
        "definitely not|definitely no",
        "probably not|probably no",
        "maybe|possibly|might or might not",
        "probably|probably yes",
        "definitely|definitely yes",
    ],
    "quality": [
        "terrible|awful|very poor|very bad",
        "poor|bad",
        "below average",
        "fair|average|ok|okay|neutral|acceptable",
        "above average",
        "good",
        "very good",
        "excellent",
        "outstanding",
    ],
    "amount": [
        "none",
        "very low|vlow",
        "low|mild",
        "medium low",
        "medium|med|moderate",
        "medium high",
        "high|severe",
        "very high|vhigh",
        "critical",
    ],
    "size": [
        "xxs|2xs",
        "xs|x small|extra small|very small|tiny",
        "s|small",
        "m|medium|med",
        "l|large|big",
        "xl|x large|extra large|very large|huge",
        "xxl|2xl|xx large",
        "xxxl|3xl",
    ],
}
_NUMBERED = re.compile(
    r"\(?([-+]?\d{1,2})(?:\)|\s*[-–—=:.]\s*|\s+\(?)\s*[^\W\d].*|[^\W\d].*\((\d{1,2})\)|(\d{1,2})"
)
_AMOUNT = r"[$€£]?\s?(\d[\d,]*(?:\.\d+)?)\s?(k\b)?"
_UNIT = r"(?:\s?[%$€£]|\s[^\W\d]+\.?){0,3}"
_BETWEEN = re.compile(rf"[(\[]?{_AMOUNT}{_UNIT}\s?(?:[-–—]|to|, )\s?{_AMOUNT}[)\]]?{_UNIT}")
_UNDER = re.compile(
    rf"(?:<=?|≤|under|below|less than|fewer than|up to)\s?{_AMOUNT}{_UNIT}"
    rf"|{_AMOUNT}{_UNIT} (?:or|and) (?:less|under|younger|fewer|below)"
)
_OVER = re.compile(
    rf"(?:>=?|≥|over|above|more than)\s?{_AMOUNT}{_UNIT}"
    rf"|{_AMOUNT}(?:\s?\+{_UNIT}|{_UNIT} (?:or|and) (?:more|over|older|above|up){_UNIT})"
)

Reader = Callable[[str], float | None]


def _normalised(answer: str) -> str:
    """Return an answer as the scales spell it: "once a week" for "once_per_week"."""
    return re.sub(r"[-_]", " ", answer).replace(" per ", " a ")


def _graded(pole: str) -> Reader:
    """Return the reader of "very likely", "slightly unlikely", "not at all likely" and their like."""
    opposites = [prefix + pole for prefix in _NEGATIVE_PREFIXES] + _OPPOSITES.get(pole, [])
    scores = {}
    for word, sign in [(pole, 1), *((opposite, -1) for opposite in opposites)]:
        for adverb, intensity in _INTENSITIES.items():
            scores[f"{adverb} {word}".strip()] = scores[f"{word} {adverb}".strip()] = sign * intensity
    for denial, score in _DENIALS.items():
        scores[f"{denial} {pole}"] = score
    scores[f"not {pole} at all"] = scores["not at all"] = _DENIALS["not at all"]
    return lambda text: 0.0 if _MIDDLE.fullmatch(text) else scores.get(_normalised(text))


def _poles(answers: Iterable[str]) -> list[str]:
    """Return the words whose degrees the answers may be, such as "likely" where one is "very likely".

    A positive pole comes before its opposite, so that the scale rises towards it.
    """
    words = {_DEGREE.sub("", _normalised(answer)) for answer in answers}
    return [*_OPPOSITES, *sorted(filter(str.isalpha, words), key=lambda word: (len(word), word))]


def _ladder(rungs: list[str]) -> Reader:
    scores = {word: float(score) for score, words in enumerate(rungs) for word in words.split("|")}
    return lambda text: scores.get(_normalised(text))


def numbered(text: str) -> float | None:
    """Return the number in an answer such as "4 - Agree", "Agree (4)" or "4"."""
    match = _NUMBERED.fullmatch(text)
    return float(next(filter(None, match.groups()))) if match else None


def bounds(text: str) -> tuple[float, float] | None:
    """Return the ends of a range such as "25-34", "under 18" or "$50k+". A plain number is both."""
    if text in ("never", "none"):
        return 0.0, 0.0
    for pattern in (_UNDER, _OVER, _BETWEEN, re.compile(_AMOUNT)):
        if match := pattern.fullmatch(text):
            parts = zip(match.groups()[::2], match.groups()[1::2], strict=True)
            ends = [float(digits.replace(",", "")) * (1_000 if k else 1) for digits, k in parts if digits]
            if len(ends) == 2 and match[4] and not match[2] and ends[0] * 1_000 < ends[1]:  # As in 10-20k.
                ends[0] *= 1_000
            low = -float("inf") if pattern is _UNDER else ends[0]
            return low, float("inf") if pattern is _OVER else ends[-1]
    return None


def _range_score(text: str) -> float | None:
    """A range that is open at one end comes just before, or just after, the number at the other."""
    ends = bounds(text)
    if ends is None:
        return None
    low, high = ends
    return high - 1e-6 if low == -float("inf") else low + 1e-6 if high == float("inf") else (low + high) / 2


_READERS: dict[str, Reader] = {
    **{name: _ladder(rungs) for name, rungs in _LADDERS.items()},
    "ranges": _range_score,
    "numbered": numbered,
}
GRADED = "graded "
"""The prefix of a scale's name where its answers are degrees of one word, as in "graded likely"."""


def scales_for(answers: Iterable[str]) -> list[str]:
    """Return the names of the scales that these answers may be on."""
    return [*(GRADED + pole for pole in _poles(answers)), *_READERS]


@functools.lru_cache(maxsize=256)
def reader(scale: str) -> Reader:
    """Return what scores the answers of a scale, which are given in lower case."""
    return _graded(scale.removeprefix(GRADED)) if scale.startswith(GRADED) else _READERS[scale]
