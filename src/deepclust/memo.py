"""Keeping what is costly to build from a fitted object, such as its network."""

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

Method = TypeVar("Method", bound=Callable[..., Any])


def built_once(method: Method) -> Method:
    """Reuse a method's result until its arguments change, or an attribute of its object is replaced.

    The result is kept outside the object, so it is never saved, pickled or copied with it.
    """
    kept: WeakKeyDictionary[Any, tuple[Any, list[Any], Any]] = WeakKeyDictionary()

    @functools.wraps(method)
    def reusing(self: Any, *arguments: Any) -> Any:
        state, old = list(vars(self).values()), kept.get(self)
        if not (old and old[0] == (arguments, len(state)) and all(map(operator.is_, old[1], state))):
            old = kept[self] = (arguments, len(state)), state, method(self, *arguments)
        return old[2]

    return cast(Method, reusing)
