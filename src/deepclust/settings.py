"""The base of everything configurable: scikit-learn parameters, declared as annotated fields."""

import copy
import dataclasses
import functools
import inspect
from collections.abc import Hashable
from typing import Annotated, Any, Self, dataclass_transform, get_type_hints

import numpy as np
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError
from sklearn.base import BaseEstimator

from deepclust.errors import InputError

Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, lt=1)]


@dataclass_transform(kw_only_default=True, eq_default=False)
class Settings(BaseEstimator):
    """A scikit-learn estimator whose constructor is written from its annotated fields.

    A subclass adds a setting, or changes a default, with one line: ``code_size: Count = 10``.
    A changed default needs no annotation.
    Constructors only store; `check` holds the values to their annotations before any work starts.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        changed = _changed_defaults(cls)
        for name, (inherited, value) in changed.items():
            cls.__annotations__ = {name: inherited.type} | inspect.get_annotations(cls)
            fresh = {"default_factory": functools.partial(copy.copy, value)}
            default: dict[str, Any] = {"default": value} if isinstance(value, Hashable) else fresh
            setattr(cls, name, dataclasses.field(**default, kw_only=inherited.kw_only is True))
        dataclasses.dataclass(cls, kw_only=True, eq=False, repr=False, init="__init__" not in vars(cls))
        for name, (_, value) in changed.items():
            setattr(cls, name, value)

    def check(self) -> Self:
        """Raise `InputError` for the first setting that its annotation does not allow."""
        cls: type = type(self)
        for name, value in self.get_params(deep=False).items():
            try:
                _validator(cls, name).validate_python(_plain(value))
            except ValidationError as error:
                wanted = ", or ".join(each["msg"].removeprefix("Input should ") for each in error.errors())
                raise InputError(f"{cls.__name__}'s {name} is {value!r}, but should {wanted}.") from None
        return self


def _changed_defaults(cls: type) -> dict[str, tuple[dataclasses.Field[Any], Any]]:
    """Return each inherited field to which the class, or a mixin, gives another value, and that value."""
    bases = filter(dataclasses.is_dataclass, reversed(cls.__mro__[1:]))
    inherited = {each.name: each for base in bases for each in dataclasses.fields(base)}
    return {
        name: (each, value)
        for name, each in inherited.items()
        if (value := getattr(cls, name, each.default)) is not each.default
        and not isinstance(value, dataclasses.Field)
    }


@functools.cache
def _validator(cls: type, name: str) -> TypeAdapter[Any]:
    annotation = get_type_hints(cls, include_extras=True).get(name, Any)
    return TypeAdapter(annotation, config=ConfigDict(strict=True, arbitrary_types_allowed=True))


def _plain(value: object) -> object:
    return value.item() if isinstance(value, np.generic) else value
