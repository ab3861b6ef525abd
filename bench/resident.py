"""Keeps a problem's arrays on a device, for a side whose arrays take slices as NumPy's do."""

from collections.abc import Callable
from typing import Any

import numpy as np
from posing import Array


class Resident:
    """`arguments` are the values, with a copy of each array that has the original's strides.

    `adapt` copies an array in C order to the device. `write` and `read` copy into their first
    argument: one that is there, and one that is here.
    """

    def __init__(
        self,
        values: list[Any],
        adapt: Callable[[Array], Any],
        write: Callable[[Any, Array], Any],
        read: Callable[[Array, Any], Any],
    ) -> None:
        self.values, self.adapt, self.write, self.read = values, adapt, write, read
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

    def upload(self, index: int) -> None:
        self.write(*self.in_c_order(index))

    def download(self, index: int) -> None:
        self.read(*reversed(self.in_c_order(index)))

    def in_c_order(self, index: int) -> tuple[Any, Array]:
        """An output there and here, which is dense in one order or the other."""
        there, here = self.arguments[index], self.values[index]
        return (there, here) if here.flags.c_contiguous else (there.T, here.T)
