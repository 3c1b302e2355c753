"""Whether the options given beside `--like` say what the old model's settings say."""

from collections.abc import Iterable, Iterator
from typing import Any

from deepclust.engine.plan import SLOTS, as_object
from deepclust.io.cells.words import column_key
from deepclust.pipeline import DeepClustering
from deepclust.runs.models import named_model
from deepclust.stages.prepare import Prepare
from deepclust.storage.fingerprint import fingerprint


def contradictions(
    old: DeepClustering, *, model: str | None, kind: str, prepare: dict[str, Any], ignore: Iterable[str]
) -> Iterator[str]:
    """Yield each option, as it was typed, that the old model was not fitted with."""
    fitted = old.preparer_
    settings = old.prepare or Prepare()
    if model and _stages(old) != _stages(named_model(model)):
        yield f"--model {model}"
    if kind not in ("auto", old.kind_):
        yield f"--kind {kind}"
    normalise = prepare.get("normalise", "auto")
    if normalise not in ("auto", settings.normalise, getattr(fitted, "normalise_", None)):
        yield f"--normalise {normalise}"
    if prepare.get("text_prefix") not in (None, settings.text_prefix, getattr(fitted, "prefix_", None)):
        yield "--text-prefix"
    found_roles = {column_key(name): role for name, role, _ in getattr(fitted, "roles_", ())}
    asked_roles = _by_key(settings.roles)
    for name, role in prepare.get("roles", {}).items():
        if role not in (found_roles.get(column_key(name), "ignore"), asked_roles.get(column_key(name))):
            yield f"--role {name}={role}"
    for name, answers in prepare.get("orders", {}).items():
        if answers != _by_key(settings.orders).get(column_key(name)):
            yield f"--order {name}=..."
    for name, weight in prepare.get("weights", {}).items():
        if weight != _by_key(settings.weights).get(column_key(name), 1):
            yield f"--weight {name}={weight:g}"
    yield from (f"--ignore {name}" for name in ignore if _is_used(old, name))


def _stages(model: DeepClustering) -> str:
    return fingerprint([as_object(slot, getattr(model, slot)) for slot in SLOTS])


def _by_key(settings: dict[str, Any] | None) -> dict[str, Any]:
    return {column_key(name): value for name, value in (settings or {}).items()}


def _is_used(old: DeepClustering, name: str) -> bool:
    """Say whether the model clusters by a column, or by the fields or places that it is spread over."""
    options = old.reading_.get("options", {})
    if column_key(name) in map(column_key, options.get("ignore", ())):
        return False
    columns = [getattr(column, "name", column) for column in getattr(old.preparer_, "columns_", ())]
    columns += [each for each, role, _ in getattr(old.preparer_, "roles_", ()) if role != "ignore"]
    columns += [each.name for each in getattr(getattr(old.preparer_, "summary_", None), "fields", ())]
    used = [column_key(column) for column in (*columns, *old.reading_.get("channels", ()))]
    own = column_key(name)
    return not used or any(column == own or column.startswith((f"{own}.", f"{own}[")) for column in used)
