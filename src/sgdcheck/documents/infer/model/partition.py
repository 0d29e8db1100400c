"""Union and find. SciPy has one, but importing it takes as long as reading a short document."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator


class Partition:
    """Each item is alone in its class until it is merged."""

    def __init__(self, items: Iterable[Hashable] = ()) -> None:
        self._parents = {item: item for item in items}

    def __getitem__(self, item: Hashable) -> Hashable:
        """The item that stands for its class."""
        while (parent := self._parents.setdefault(item, item)) != item:
            self._parents[item] = self._parents[parent]
            item = parent
        return item

    def __iter__(self) -> Iterator[Hashable]:
        """The items so far. Without this, Python would iterate through `__getitem__` for ever."""
        return iter(list(self._parents))

    def merge(self, first: Hashable, second: Hashable) -> None:
        root = self[first]
        self._parents[self[second]] = root

    def subsets(self) -> list[set[Hashable]]:
        classes: dict[Hashable, set[Hashable]] = {}
        for item in list(self._parents):
            classes.setdefault(self[item], set()).add(item)
        return list(classes.values())
