"""Launches and copies that return at once, and a way to watch a launch that does not."""

from __future__ import annotations

from . import _elements, _queues, _transfers, _units
from ._errors import ArgumentError, CancelledError, WaitTimeoutError
from ._kernel import Kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn, Self

    from ._kernel import Range
    from ._native import Axes, Report, Work

_LONG = 0.02  # seconds


def _check(value: object, kind: type, method: str) -> None:
    if not isinstance(value, kind):
        raise ArgumentError(
            f"{method} takes a kernelcast.{kind.__name__} first, not {type(value).__name__!r}"
        )


def _check_timeout(timeout: Any) -> None:
    if timeout is not None and not (hasattr(timeout, "__float__") and timeout == timeout):
        raise ArgumentError(f"the timeout must be a number of seconds or None, not {timeout!r}")


def _time_out(timeout: float | None) -> NoReturn:
    raise WaitTimeoutError(f"the work was not done after {timeout} s; it goes on, unless cancelled")


class Event:
    """One piece of work on a Stream. Dropping it does not stop the work."""

    __module__ = "kernelcast"
    __slots__ = ("__weakref__", "_stream", "_work")

    def __init__(self, stream: Stream, work: Work) -> None:
        self._stream, self._work = stream, work

    @property
    def done(self) -> bool:
        """Whether the work has ended, well or badly."""
        done = self._work.wait(0)
        self._stream._queue.sweep()
        return done

    @property
    def progress(self) -> float:
        """The fraction of the work that is done, from 0 to 1."""
        self._stream._queue.sweep()
        return self._work.progress()

    @property
    def report(self) -> Report | None:
        """A launch's report, once it has run."""
        return self._work.report()

    def wait(self, timeout: float | None = None) -> Report | None:
        """Gives the report, or raises the work's failure, or the one that it was skipped for.

        The work goes on after a TimeoutError or Ctrl-C.
        """
        _check_timeout(timeout)
        if not _queues.await_work(self._work, timeout):
            _time_out(timeout)
        if failure := self._stream._queue.deliver(self._work):
            raise failure.hear()
        if (report := self.report) and report.run_time > _LONG:
            _units.review(report, stacklevel=3)
        return report

    def cancel(self) -> None:
        """Stops the work, or keeps it from starting. It then fails with CancelledError."""
        self._work.cancel()

    def elapsed(self, later: Event) -> float:
        """Waits for both, and gives the seconds from the end of this work to the end of that."""
        _check(later, Event, "elapsed")
        for event in self, later:
            _queues.await_work(event._work, None)
        return self._work.elapsed(later._work)

    def __repr__(self) -> str:
        return f"<Event, {'done' if self._work.wait(0) else f'{self._work.progress():.0%} done'}>"


class Stream:
    """Runs launches and copies in order, beside the host. Threads may share one.

    Work also waits for earlier work on other streams that shares its arrays. It holds its arguments
    until it is done, and the host must leave its NumPy arrays alone until then. After a failure the
    stream skips its work, until a wait has raised that failure.

    `with` waits at the end of its block, and first cancels if the block raised.
    """

    __module__ = "kernelcast"
    __slots__ = ("__weakref__", "_queue")

    def __init__(self) -> None:
        _queues.sweep_all()
        self._queue = _queues.Queue()

    def __del__(self) -> None:
        if queue := getattr(self, "_queue", None):
            queue.abandon()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Stream cannot be copied or pickled; make another")

    def execute(self, kernel: Kernel, range: Axes | Range, /, *args: Any, **kwargs: Any) -> Event:
        """Queues `kernel.execute(range, ...)`, with its arguments and globals as they are now."""
        _check(kernel, Kernel, "execute")
        self._queue.sweep()
        return Event(self, kernel._execute_for(self._queue.native, range, *args, **kwargs))

    def copy(self, to: Any, source: Any, /) -> Event:
        """Queues `to[...] = source`. If the source is an array, it must have the target's dtype."""
        self._queue.sweep()
        _check_nothing_to_cast(to, source)
        works = [self._queue.native.copy(*pair) for pair in _transfers.prepare(to, source)]
        return Event(self, works[-1])

    def mark(self, after: Event | None = None) -> Event:
        """Queues work that does nothing but wait for `after`, and fail if that does."""
        self._queue.sweep()
        if after is None:
            return Event(self, self._queue.native.mark())
        _check(after, Event, "mark")
        return Event(self, self._queue.native.mark(after._work))

    @property
    def done(self) -> bool:
        """Whether all its work has ended."""
        return self._queue.wait(0)

    def wait(self, timeout: float | None = None) -> None:
        """Waits for all that is queued so far, and raises any failure that no wait has yet.

        The work goes on after a TimeoutError or Ctrl-C.
        """
        _check_timeout(timeout)
        if not self._queue.wait(timeout):
            _time_out(timeout)
        if failures := self._queue.deliver_all():
            raise failures[0].hear()

    def cancel(self) -> None:
        """Cancels all its work."""
        self._queue.cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, raised: BaseException | None, traceback: object) -> None:
        try:
            if raised is None:
                self._queue.wait(None)
        finally:
            self.cancel()
            self._queue.wait(None)
        for failure in self._queue.deliver_all():
            if raised is None and not failure.wanted:
                raise failure.hear()
            if raised is not None and not failure.wanted and not failure.heard:
                raised.add_note(f"Work on the stream had failed too: {failure.hear()}")


def _check_nothing_to_cast(to: Any, source: Any) -> None:
    """A cast would read the source now, and earlier work may have yet to write it."""
    if _elements.is_array(to) and _elements.is_array(source):
        wanted, given = _elements.of_array(to, "to")[0], _elements.of_array(source, "source")[0]
        if wanted != given or not getattr(getattr(source, "dtype", None), "isnative", True):
            raise ArgumentError(
                f"a stream cannot copy {getattr(source, 'dtype', given.dtype)} to {wanted.dtype}; "
                "convert the source first, or launch a kernel that does"
            )


class Monitor:
    """Watches synchronous launches, and can cancel them.

    `on_progress` gets the fraction done about every 20 ms, and 1.0 at the end, on the launching
    thread. An exception in it ends the launch.
    """

    __module__ = "kernelcast"

    def __init__(self, on_progress: Callable[[float], object] | None = None) -> None:
        if on_progress is not None and not callable(on_progress):
            raise ArgumentError(f"on_progress must be a function or None, not {on_progress!r}")
        self._on_progress = on_progress
        self.progress = 0.0
        """The fraction of the latest launch that is done."""
        self.cancelled = False

    def execute(self, kernel: Kernel, range: Axes | Range, /, *args: Any, **kwargs: Any) -> Report:
        """Does `kernel.execute(range, ...)`."""
        _check(kernel, Kernel, "execute")
        if self.cancelled:
            raise CancelledError(f"kernel '{kernel.__name__}' was cancelled before it began")
        self.progress = 0.0
        report = kernel._execute_for(self._poll, range, *args, **kwargs)
        self._poll(1.0)
        return report

    def cancel(self) -> None:
        """Ends its launch, and each later one, with CancelledError. Any thread may call this."""
        self.cancelled = True

    def _poll(self, done: float) -> bool:
        self.progress = done
        if self._on_progress:
            self._on_progress(done)
        return not self.cancelled
