"""Keeps a problem's arrays on a device, for a side whose arrays take slices as NumPy's do."""

from collections.abc import Callable
from typing import Any

import numpy as np
from posing import Array
from trial import Launch


class Resident:
    """`arguments` are the values, with a copy of each array that has the original's strides.

    `adapt` puts an array on the device, and `copy` copies its second argument to its first,
    wherever they are. Both are given only dense arrays in C order.
    """

    def __init__(
        self, values: list[Any], adapt: Callable[[Array], Any], copy: Callable[[Any, Any], Any]
    ) -> None:
        self.values, self.adapt, self.copy = values, adapt, copy
        self.tables: dict[int, Any] = {}  # by the identity of the array that some views share
        self.arguments = [self.place(x) if isinstance(x, np.ndarray) else x for x in values]

    def place(self, array: Array) -> Any:
        if array.flags.c_contiguous:
            return self.adapt(array)
        if array.flags.f_contiguous:
            return self.adapt(array.T).T
        table, (stride,) = array.base, array.strides
        if id(table) not in self.tables:
            self.tables[id(table)] = self.adapt(table.reshape(-1))
        first = (array.ctypes.data - table.ctypes.data) // array.itemsize
        return self.tables[id(table)][first :: stride // array.itemsize][: len(array)]

    def output(self, index: int) -> tuple[Any, Array]:
        """There and here, in C order."""
        there, here = self.arguments[index], self.values[index]
        return (there, here) if here.flags.c_contiguous else (there.T, here.T)

    def launch(self, run: Callable[[], Any], **hooks: Any) -> Launch:
        return Launch(
            run,
            upload=lambda index: self.copy(*self.output(index)),
            download=lambda index: self.copy(*reversed(self.output(index))),
            **hooks,
        )
