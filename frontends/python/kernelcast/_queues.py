"""Keeps each stream's work until it is done, and each failure until someone has heard of it.

A queue outlives its Stream, since work may. Finished work is swept up by whichever thread next
uses or waits for a stream, so there is no thread of ours but for a dropped stream that is busy.
"""

from __future__ import annotations

import _thread
import atexit
import collections
import contextlib
import math
import os
import time
import warnings

from . import _errors, _native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._native import Work

_STEP = 0.02  # seconds between looks at signals and output
_GRACE = 2.0  # seconds that work has to finish when Python exits
_PATIENCE = 5.0  # and then to stop, once it is cancelled
_MOST_ORIGINS = 64

relaying = _thread._local()
"""Its `depth` counts the callbacks of queued work that this thread is in."""

_lock = _thread.RLock()  # guards all below; it is never held during a wait for work
_queues: set[Queue] = set()
_origins: dict[bytes, Failure] = {}  # the latest failures, by the library's message


class Failure:
    """The work that failed. Work that is skipped for it, on any stream, shares this."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self.heard = False
        self.delivered = False
        self.wanted = True
        """Whether all the work that it has stopped was cancelled on purpose."""

    def hear(self) -> BaseException:
        self.heard = True
        return self._work.exception()


def _find_failure(work: Work, message: bytes, own: bool) -> Failure:
    if not own and message not in _origins:
        sweep_all()
    if own or message not in _origins:
        _origins.pop(message, None)
        _origins[message] = Failure(work)
    if len(_origins) > _MOST_ORIGINS:
        del _origins[next(iter(_origins))]
    return _origins[message]


def _recall(message: bytes) -> BaseException | None:
    """A synchronous call that would read what failed work was to write fails with its error."""
    with _lock:
        sweep_all()
        failure = _origins.get(message)
        return failure.hear() if failure and not failure.delivered else None


def await_work(work: Work, timeout: float | None) -> bool:
    """Whether the work is done in time. Signal handlers run meanwhile, and output is written."""
    if timeout is None and getattr(relaying, "depth", 0) > 0:
        work.deliver()  # which knows what a callback can wait for
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    while not work.wait(min(_STEP, left := deadline - time.monotonic())):
        if not left > 0:
            return False
    return True


class Queue:
    def __init__(self) -> None:
        self.works: collections.deque[Work] = collections.deque()
        self.native = _native.Stream(self.works)
        self._undelivered: dict[int, tuple[Work, Failure]] = {}  # by the library's record
        self._latest: tuple[int, Work, Failure] | None = None  # the work keeps the record's address
        self._sweeping = False
        _queues.add(self)

    def sweep(self) -> None:
        """Gives back what finished work has borrowed, and notes its failures."""
        with _lock:
            if self._sweeping:
                return
            try:
                self._sweeping = True
                while self.works and self.works[0].wait(0):
                    if failed := self.works[0].settle():
                        self._note(self.works[0], *failed)
                    self.works.popleft()
            finally:
                self._sweeping = False

    def _note(self, work: Work, record: int, message: bytes, own: bool, wanted: bool) -> None:
        if not self._latest or self._latest[0] != record:
            failure = _find_failure(work, message, own)
            self._undelivered[record] = work, failure
            self._latest = record, work, failure
        self._latest[2].wanted &= wanted

    def last(self) -> Work | None:
        with _lock:
            return self.works[-1] if self.works else None

    def wait(self, timeout: float | None) -> bool:
        last = self.last()
        done = not last or await_work(last, timeout)
        sweep_all()
        return done

    def cancel(self) -> None:
        # From the back, so that nothing starts when what is ahead of it stops.
        for work in reversed(self.works.copy()):
            work.cancel()

    def deliver(self, work: Work) -> Failure | None:
        """The failure of some work that is done. The stream then takes work again."""
        with _lock:
            sweep_all()
            if not (failed := work.settle()):
                return None
            record, message, own, _ = failed
            work.deliver()
            if record not in self._undelivered:
                return Failure(work) if own else _origins.get(message, Failure(work))
            failure = self._undelivered.pop(record)[1]
            failure.delivered |= own or not any(q._awaits(failure) for q in _queues.copy())
            return failure

    def _awaits(self, failure: Failure) -> bool:
        return any(each is failure for _, each in self._undelivered.values())

    def deliver_all(self) -> list[Failure]:
        with _lock:
            works = [work for work, _ in self._undelivered.values()]
            return [failure for work in works if (failure := self.deliver(work))]

    def close(self) -> None:
        """Warns of the failures that nobody can wait for any more."""
        with _lock:
            self.sweep()
            _queues.discard(self)
            for failure in self.deliver_all():
                if not failure.heard and not failure.wanted:
                    error = failure.hear()
                    _warn(f"nobody waited for work that failed: {type(error).__name__}: {error}")

    def abandon(self) -> None:
        """Its Stream has gone, but its work goes on."""
        self.sweep()
        if not self.works:
            self.close()
            return
        with contextlib.suppress(RuntimeError):  # with no thread to spare, the exit sees to it
            _thread.start_new_thread(self._close_when_done, ())

    def _close_when_done(self) -> None:
        self.wait(None)
        self.close()


def _warn(message: str) -> None:
    """No line of Python is to blame, and each occasion counts."""
    warnings.warn_explicit(message, RuntimeWarning, "kernelcast", 0)


def sweep_all() -> None:
    for queue in _queues.copy():
        if queue.works:
            queue.sweep()


def _wait_for_all(queues: list[Queue], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    return not [queue for queue in queues if not queue.wait(deadline - time.monotonic())]


@atexit.register
def _finish() -> None:
    """Callbacks and output need Python, so work must end while that is still whole."""
    queues, finished = list(_queues), False
    try:
        finished = _wait_for_all(queues, _GRACE)
    finally:
        for queue in queues:
            queue.cancel()
        _wait_for_all(queues, _PATIENCE)
    for queue in queues:
        queue.close()
    if not finished:
        _warn("work that was still pending at exit was cancelled; wait for its stream first")


def _start_afresh() -> None:
    """In a child of fork, the work that was pending has failed, and is the parent's to report."""
    global _lock
    _lock = _thread.RLock()
    for queue in _queues.copy():
        queue._sweeping = False
        queue.sweep()
        for _, failure in queue._undelivered.values():
            failure.heard = True


os.register_at_fork(after_in_child=_start_afresh)
_errors.recall = _recall
