"""Keeping what is costly to build from a fitted object, such as its network."""

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

Method = TypeVar("Method", bound=Callable[..., Any])


@dataclass(frozen=True)
class _Memo:
    arguments: tuple[object, ...]
    attributes: list[object]
    result: object

    def holds_for(self, arguments: tuple[object, ...], attributes: list[object]) -> bool:
        is_unchanged = len(attributes) == len(self.attributes) and all(
            map(operator.is_, self.attributes, attributes)
        )
        return is_unchanged and arguments == self.arguments


def built_once(method: Method) -> Method:
    """Reuse a method's result until its arguments change, or an attribute of its object is replaced.

    The result is kept outside the object, so it is never saved, pickled or copied with it.
    """
    memos: WeakKeyDictionary[object, _Memo] = WeakKeyDictionary()

    @functools.wraps(method)
    def reusing(self: object, *arguments: object) -> object:
        attributes = list(vars(self).values())
        if self not in memos or not memos[self].holds_for(arguments, attributes):
            memos[self] = _Memo(arguments, attributes, method(self, *arguments))
        return memos[self].result

    return cast(Method, reusing)
