"""Walks tuples, lists, dicts and dataclasses, and rebuilds them around new leaves.

A structure is a graph: an object may occur twice, or within itself.
"""

from __future__ import annotations

import copy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any


def _attributes_of(holder: object) -> dict[str, Any]:
    """All that it has, in its dict or its slots, whether or not they are fields."""
    state: Any = object.__getstate__(holder)
    in_dict, in_slots = state if isinstance(state, tuple) else (state, None)
    return {**(in_dict or {}), **(in_slots or {})}


def _items_of(value: Any) -> dict[Any, Any] | None:
    """None for a leaf."""
    if isinstance(value, tuple | list):
        return dict(enumerate(value))
    if isinstance(value, dict):
        return dict(value.items())
    return _attributes_of(value) if hasattr(type(value), "__dataclass_fields__") else None


class Structure:
    """Objects are known by their ids, and are all kept alive meanwhile."""

    def __init__(self, root: object) -> None:
        self._root = root
        self._objects: dict[int, Any] = {id(root): root}
        self._items: dict[int, dict[Any, Any]] = {}
        self._holders: dict[int, list[int]] = {id(root): []}
        waiting = [root]
        for holder in waiting:
            if (items := _items_of(holder)) is None:
                continue
            self._items[id(holder)] = items
            for item in items.values():
                self._holders.setdefault(id(item), []).append(id(holder))
                if id(item) not in self._objects:
                    self._objects[id(item)] = item
                    waiting.append(item)

    def leaves(self) -> Iterator[Any]:
        """Each once."""
        return (value for at, value in self._objects.items() if at not in self._items)

    def replace(self, convert: Callable[[Any], Any]) -> Any:
        """The root with each leaf converted. What holds no leaf that changed is not copied."""
        made = {id(leaf): to for leaf in self.leaves() if (to := convert(leaf)) is not leaf}
        stale = self._find_holders(list(made))
        # Any cycle passes through something that can change, so those are made first, unfilled.
        mutable = [at for at in stale if not isinstance(self._objects[at], tuple)]
        made |= {at: _copy_shallowly(self._objects[at]) for at in mutable}

        def new(old: Any) -> Any:
            if id(old) in stale and id(old) not in made:
                made[id(old)] = _make_tuple(old, [new(item) for item in old])
            return made.get(id(old), old)

        for at in mutable:
            is_container = isinstance(made[at], list | dict)
            store = type(made[at]).__setitem__ if is_container else object.__setattr__
            for key, item in self._items[at].items():
                store(made[at], key, new(item))
        return new(self._root)

    def _find_holders(self, waiting: list[int]) -> set[int]:
        found: set[int] = set()
        while waiting:
            holders = set(self._holders[waiting.pop()]) - found
            found |= holders
            waiting += holders
        return found


def _copy_shallowly(old: Any) -> Any:
    """A dataclass is left empty, and neither its __init__ nor its __post_init__ runs."""
    kind: Any = type(old)
    return copy.copy(old) if isinstance(old, list | dict) else kind.__new__(kind)


def _make_tuple(old: Any, items: list[Any]) -> Any:
    kind = type(old)
    new = kind(items) if hasattr(kind, "n_sequence_fields") else tuple.__new__(kind, items)
    if hasattr(old, "__dict__"):
        vars(new).update(vars(old))
    return new
