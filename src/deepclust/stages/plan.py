"""Stages that the plan picks once it has seen the data. Configs name `autoencoder` by this path."""

from typing import Any, Self

from deepclust.settings import Settings


class Deferred(Settings):
    """Changes to a stage that only the data can choose, such as "auto"."""

    name: str | None = None
    changes: dict[str, Any] | None = None

    def set_params(self, **changes: Any) -> Self:
        self.changes = (self.changes or {}) | changes
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return dict(self.changes or {}) if deep else super().get_params(deep=False)


def autoencoder(**settings: Any) -> Deferred:
    """Return whichever autoencoder suits the data, with those settings that are not "usual"."""
    changes = {name: value for name, value in settings.items() if value != "usual"}
    return Deferred(name="autoencoder", changes=changes)
