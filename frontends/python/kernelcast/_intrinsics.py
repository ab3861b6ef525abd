"""The functions of kernel code. The compiler knows them by name, so their bodies only refuse."""

from __future__ import annotations

from ._errors import OutsideKernelError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Literal, TypeVar

    T = TypeVar("T")
    Index = int | tuple[int, ...]
    Order = Literal["relaxed", "acquire", "release", "acq_rel", "seq_cst"]
    Scope = Literal["group", "device", "system"]
    Operator = Literal["add", "mul", "min", "max"] | Callable[[T, T], T]

COMPILED_IN = "compiled in"  # what `tile.Constant` adds to an annotation


def outside(name: str) -> OutsideKernelError:
    return OutsideKernelError(
        f"kernelcast.{name} works only inside a kernel; decorate the function with "
        "@kernelcast.kernel, and run it with .execute(range, ...)"
    )


def global_id(axis: int) -> int:
    """This work-item's id along an axis of the range, counting from the range's offset."""
    raise outside("global_id")


def local_id(axis: int) -> int:
    """This work-item's place in its group along an axis."""
    raise outside("local_id")


def group_id(axis: int) -> int:
    """The number of this work-item's group along an axis."""
    raise outside("group_id")


def global_size(axis: int) -> int:
    """The size of the range along an axis."""
    raise outside("global_size")


def group_size(axis: int) -> int:
    """The size of a group along an axis."""
    raise outside("group_size")


def num_groups(axis: int) -> int:
    """The number of groups along an axis."""
    raise outside("num_groups")


def pass_id() -> int:
    """Which of the launch's `passes` this is, from 0."""
    raise outside("pass_id")


def lane_id() -> int:
    """This work-item's place in its subgroup, from 0 to 31."""
    raise outside("lane_id")


def local(shape: Index, dtype: Any) -> Any:
    """An array that the group shares. It starts at zero."""
    raise outside("local")


def private(shape: Index, dtype: Any) -> Any:
    """An array of this work-item's own. It starts at zero."""
    raise outside("private")


def barrier() -> None:
    """Waits for the rest of the group, and makes its writes visible."""
    raise outside("barrier")


def vload(array: Any, index: Index, n: int) -> tuple[Any, ...]:
    """The `n` elements from `index` on."""
    raise outside("vload")


def vstore(array: Any, index: Index, values: tuple[Any, ...]) -> None:
    """Stores the values from `index` on."""
    raise outside("vstore")


def atomic_add(
    array: Any, index: Index, value: Any, *, order: Order = "relaxed", scope: Scope = "device"
) -> Any:
    """Adds to an element atomically, and gives its old value."""
    raise outside("atomic_add")


def atomic_sub(
    array: Any, index: Index, value: Any, *, order: Order = "relaxed", scope: Scope = "device"
) -> Any:
    """Subtracts from an element atomically, and gives its old value."""
    raise outside("atomic_sub")


def atomic_min(
    array: Any, index: Index, value: Any, *, order: Order = "relaxed", scope: Scope = "device"
) -> Any:
    """Keeps the smaller value in an element atomically, and gives its old value."""
    raise outside("atomic_min")


def atomic_max(
    array: Any, index: Index, value: Any, *, order: Order = "relaxed", scope: Scope = "device"
) -> Any:
    """Keeps the larger value in an element atomically, and gives its old value."""
    raise outside("atomic_max")


def atomic_and(
    array: Any, index: Index, value: Any, *, order: Order = "relaxed", scope: Scope = "device"
) -> Any:
    """Applies `&` to an element atomically, and gives its old value."""
    raise outside("atomic_and")


def atomic_or(
    array: Any, index: Index, value: Any, *, order: Order = "relaxed", scope: Scope = "device"
) -> Any:
    """Applies `|` to an element atomically, and gives its old value."""
    raise outside("atomic_or")


def atomic_xor(
    array: Any, index: Index, value: Any, *, order: Order = "relaxed", scope: Scope = "device"
) -> Any:
    """Applies `^` to an element atomically, and gives its old value."""
    raise outside("atomic_xor")


def atomic_exchange(
    array: Any, index: Index, value: Any, *, order: Order = "relaxed", scope: Scope = "device"
) -> Any:
    """Replaces an element atomically, and gives its old value."""
    raise outside("atomic_exchange")


def atomic_cas(
    array: Any,
    index: Index,
    expected: Any,
    value: Any,
    *,
    order: Order = "relaxed",
    scope: Scope = "device",
) -> Any:
    """Replaces an element atomically if it is `expected`, and gives its old value."""
    raise outside("atomic_cas")


def atomic_load(
    array: Any, index: Index, *, order: Order = "acquire", scope: Scope = "device"
) -> Any:
    """Reads an element atomically."""
    raise outside("atomic_load")


def atomic_store(
    array: Any, index: Index, value: Any, *, order: Order = "release", scope: Scope = "device"
) -> None:
    """Writes an element atomically."""
    raise outside("atomic_store")


def fence(order: Order = "acq_rel", scope: Scope = "device") -> None:
    """Orders this work-item's accesses to memory."""
    raise outside("fence")


def sleep(ns: int) -> None:
    """Pauses for about that many nanoseconds, in a loop that waits."""
    raise outside("sleep")


def shuffle(value: T, lane: int) -> T:
    """The value of another lane of the subgroup."""
    raise outside("shuffle")


def shuffle_up(value: T, delta: int) -> T:
    """The value of the lane `delta` below this one."""
    raise outside("shuffle_up")


def shuffle_down(value: T, delta: int) -> T:
    """The value of the lane `delta` above this one."""
    raise outside("shuffle_down")


def shuffle_xor(value: T, mask: int) -> T:
    """The value of lane `lane_id() ^ mask`."""
    raise outside("shuffle_xor")


def vote_any(condition: Any) -> bool:
    """Whether the condition holds in any active lane of the subgroup."""
    raise outside("vote_any")


def vote_all(condition: Any) -> bool:
    """Whether the condition holds in every active lane of the subgroup."""
    raise outside("vote_all")


def vote_equal(value: Any) -> bool:
    """Whether every active lane of the subgroup has the same value."""
    raise outside("vote_equal")


def ballot(condition: Any) -> int:
    """A bit for each active lane in which the condition holds."""
    raise outside("ballot")


def match_any(value: Any) -> int:
    """A bit for each active lane that has this lane's value."""
    raise outside("match_any")


def subgroup_reduce(value: T, op: Operator[T]) -> T:
    """Combines the values of the subgroup in order, and gives every item the result."""
    raise outside("subgroup_reduce")


def subgroup_scan(value: T, op: Operator[T]) -> T:
    """Combines the values of the subgroup up to and including this item's."""
    raise outside("subgroup_scan")


def group_reduce(value: T, op: Operator[T]) -> T:
    """Combines the values of the group in order, and gives every item the result."""
    raise outside("group_reduce")


def group_scan(value: T, op: Operator[T]) -> T:
    """Combines the values of the group up to and including this item's."""
    raise outside("group_scan")


def random(seed: int, counter: int, dtype: Any = float) -> float:
    """Number `counter` of the seed's uniform stream: at least 0, and less than 1."""
    raise outside("random")


def randn(seed: int, counter: int, dtype: Any = float) -> float:
    """Number `counter` of the seed's normal stream, of mean 0 and deviation 1."""
    raise outside("randn")


def randexp(seed: int, counter: int, dtype: Any = float) -> float:
    """Number `counter` of the seed's exponential stream, of mean 1."""
    raise outside("randexp")


def philox(key: int, low: int, high: int = 0) -> tuple[Any, Any, Any, Any]:
    """The four uint32 words of Philox4x32-10, for a key and the counter `low + (high << 64)`."""
    raise outside("philox")
