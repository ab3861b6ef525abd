"""Streams, events and monitors. A gate holds work back, so that nothing depends on timing."""

import array
import ctypes
import gc
import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kernelcast as kc

pytestmark = pytest.mark.filterwarnings("error")


@kc.kernel
def step(a, by=1):
    a[kc.global_id(0)] = 2 * a[kc.global_id(0)] + by


@kc.kernel
def hold(gate, out):
    """Waits until gate[0] is set, and sets gate[1] meanwhile."""
    while not kc.atomic_load(gate, 0, scope="system"):
        kc.atomic_store(gate, 1, 1, scope="system")
        kc.sleep(10_000)
    out[0] = 1


@pytest.fixture
def gate():
    made = np.zeros(2, np.int32)
    yield made
    made[0] = 1


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


@pytest.mark.device
def test_work_runs_in_order(unit):
    x, out = kc.Array(100, float, unit), np.zeros(100)
    with kc.Stream() as stream:
        start = stream.copy(x, np.arange(100.0))
        events = [stream.execute(step, 100, x, by=n, unit=unit, passes=2) for n in (1, 2)]
        stream.copy(x[:1], -1)
        end = stream.copy(out[::-1], x)
    assert_array_equal(out[::-1], [-1, *(16 * np.arange(1, 100) + 18)])
    for event in events:
        assert (event.done, event.progress) == (True, 1)
        assert event.wait() == event.report
        assert event.report.unit.startswith(unit)
    assert end.wait() is None
    assert 0 < start.elapsed(events[0]) < start.elapsed(end)


def test_work_is_pending_until_it_can_end(gate):
    first, second, x, y = kc.Stream(), kc.Stream(), kc.Array(1), kc.Array(1)
    held = first.execute(hold, 1, gate, x)
    behind = [second.mark(held), second.execute(step, 1, y), kc.Stream().execute(step, 1, x)]
    for waitable in held, first, second, *behind:
        with pytest.raises(TimeoutError):
            waitable.wait(0.002)
        assert not waitable.done
    assert (held.report, held.progress) == (None, 0)
    threading.Timer(0.01, gate.fill, (1,)).start()
    assert x[0] == 3
    second.wait()
    assert y[0] == 1


def test_progress_and_an_array_s_place_can_be_read_meanwhile(gate):
    @kc.kernel
    def hold_last_pass(gate, out):
        if kc.pass_id() == 3:
            hold(gate, out)

    with kc.Stream() as stream:
        x = kc.Array(1)
        event = stream.execute(hold_last_pass, 1, gate, x, passes=4)
        until(lambda: gate[1])
        assert (event.progress, x.unit) == (0.75, "cpu")
        gate[0] = 1


def describe(error):
    return type(error), str(error), vars(error)


@pytest.mark.pool
def test_a_wait_raises_what_a_launch_does(unit):
    @kc.kernel
    def fail(a, how):
        if how == 0:
            a[3] = 1
        if how == 1:
            raise KeyError("absent")
        a[0] = 1 // (how - 2)

    stream, other, a, later = kc.Stream(), kc.Stream(), kc.Array(1), np.zeros(1)
    for how in range(3):
        with pytest.raises(kc.Error) as expected:
            fail.execute(1, a, how, unit=unit)
        stream.execute(step, 0, later)
        failed = stream.execute(fail, 1, a, how, unit=unit)
        skipped = stream.execute(step, 1, later)
        other.execute(step, 1, a)
        for wait in a.tolist, other.wait, stream.wait, failed.wait, skipped.wait:
            with pytest.raises(kc.Error) as raised:
                wait()
            assert describe(raised.value) == describe(expected.value)
        stream.wait()
    assert later[0] == 0
    stream.execute(step, 1, later).wait()
    assert later[0] == 1


def test_mistakes_are_refused_at_once():
    stream, a = kc.Stream(), np.zeros(2)
    for mistake in (
        lambda: stream.execute(step, -1, a),
        lambda: stream.execute(step, 2),
        lambda: stream.execute(step),
        lambda: stream.execute(2, a),
        lambda: stream.execute(step, 2, a, unit="nowhere"),
        lambda: stream.copy(a, np.zeros(3)),
        lambda: stream.copy(a, np.zeros(2, "i8")),
        lambda: stream.copy(np.broadcast_to(0.0, 2), a),
        lambda: stream.mark(stream),
        lambda: stream.wait("long"),
        lambda: kc.Monitor(3),
    ):
        with pytest.raises(TypeError):
            mistake()
    stream.wait(0)


def test_cancel(gate):
    stream, out = kc.Stream(), np.zeros(1)
    event = stream.execute(hold, 1, gate, out)
    until(lambda: gate[1])
    event.cancel()
    with pytest.raises(kc.CancelledError):
        event.wait()
    with stream:
        stream.execute(hold, 1, gate, out).cancel()
    with pytest.raises(kc.CancelledError), stream:
        event = stream.execute(hold, 1, gate, out)
        stream.execute(step, 1, out)
        event.cancel()
    with pytest.raises(KeyError), stream:
        stream.execute(hold, 1, gate, out)
        raise KeyError
    assert stream.done
    assert out[0] == 0


@pytest.mark.parametrize("wait", ["stream", "event", "read", "launch"])
def test_a_signal_interrupts_a_wait_and_not_the_work(gate, wait):
    stream, x = kc.Stream(), kc.Array(1)
    event = stream.execute(hold, 1, gate, x)
    waits = {"stream": stream.wait, "event": event.wait, "read": x.tolist}
    previous = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    step.execute(1, kc.Array(1))
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGUSR1)).start()
            waits.get(wait, lambda: step.execute(1, x))()
    finally:
        signal.signal(signal.SIGUSR1, previous)
    gate[0] = 1
    event.wait()
    assert x[0] == 1


def test_dropped_work_keeps_its_arguments_until_it_is_done(gate):
    stream, source, out = kc.Stream(), np.full(3, 7.0), array.array("d", [0] * 3)
    stream.execute(hold, 1, gate, kc.Array(1))
    stream.copy(out, source)
    source = weakref.ref(source)
    del stream
    gc.collect()
    assert source() is not None
    with pytest.raises(BufferError):
        out.append(0)
    gate[0] = 1
    until(lambda: source() is None)
    assert out.tolist() == [7] * 3


def test_a_failure_that_nobody_waits_for_is_a_warning():
    stream = kc.Stream()
    stream.execute(step, 2, np.zeros(1))
    until(lambda: stream.done)
    with pytest.warns(RuntimeWarning, match=r"IndexError(.|\n)*2 \* a\["):
        stream = None


def test_a_stream_that_is_never_waited_for_keeps_nothing():
    def measure():
        for _ in range(1000):
            stream.execute(step, 0, a)
        until(lambda: stream.done)
        return sys.getallocatedblocks(), sys.getrefcount(a)

    stream, a = kc.Stream(), np.zeros(1)
    (blocks, references), (later_blocks, later_references) = measure(), measure()
    assert later_references == references
    assert later_blocks - blocks < 200


def test_print_reaches_sys_stdout(capsys):
    @kc.kernel
    def announce(word):
        print(word, kc.global_id(0))

    with kc.Stream() as stream:
        stream.execute(announce, 500, "first")
        stream.execute(announce, 1, "last")
    *first, last = capsys.readouterr().out.splitlines()
    assert (sorted(first), last) == (sorted(f"first {i}" for i in range(500)), "last 0")


@pytest.mark.pool
def test_callbacks_run_and_their_exceptions_arrive(unit):
    @ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_int64)
    def invert(n):
        if n == 999:
            stream.wait()
        return 1 / n

    @kc.kernel
    def apply(out, first):
        out[kc.global_id(0)] = invert(first + kc.global_id(0))

    stream, out, hook = kc.Stream(), np.zeros(300), sys.unraisablehook
    stream.execute(apply, 300, out, 1, unit=unit).wait()
    assert_array_equal(out, 1 / np.arange(1, 301))
    for launch in apply.execute, lambda *a, **k: stream.execute(apply, *a, **k).wait():
        with pytest.raises(ZeroDivisionError, match="invert") as raised:
            launch(300, out, -100, unit=unit)
        assert type(raised.value.__cause__) is ZeroDivisionError
    with pytest.raises(kc.DeadlockError):
        stream.execute(apply, 1, out, 999, unit=unit).wait()
    assert sys.unraisablehook is hook


def test_threads_share_a_stream():
    def work(x):
        for _ in range(10):
            event = stream.execute(step, 1, x)
        event.wait()

    stream, arrays = kc.Stream(), [np.zeros(1) for _ in range(4)]
    threads = [threading.Thread(target=work, args=(x,)) for x in arrays]
    for action in "start", "join":
        for thread in threads:
            getattr(thread, action)()
    assert np.ravel(arrays).tolist() == [1023] * 4


def test_fork_and_exit_with_work_pending(tmp_path):
    source = """
        import array, ctypes, os, sys
        import kernelcast as kc

        tick = ctypes.CFUNCTYPE(None)(lambda: None)

        @kc.kernel
        def endless():
            while True:
                tick()
                kc.sleep(1_000_000)

        @kc.kernel
        def store(a, i):
            print("stores", i)
            a[i] = 1

        streams = [kc.Stream() for _ in range(3)]
        streams[0].execute(endless, 1)
        streams[1].execute(store, 1, array.array("d", [0]), 0)
        if not os.fork():
            sys.exit()
        assert os.wait()[1] == 0
        streams[2].execute(store, 1, array.array("d", [0]), 1)
        sys.modules["kernelcast._queues"]._GRACE = 0.05
        while not streams[2].done or not streams[1].done:
            pass
    """
    path = tmp_path / "script.py"
    path.write_text(textwrap.dedent(source))
    done = subprocess.run([sys.executable, path], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert sorted(done.stdout.splitlines()) == ["stores 0", "stores 1"]
    assert done.stderr.count("KernelIndexError") == done.stderr.count("pending at exit") == 1


@pytest.mark.pool
def test_a_monitor_sees_progress_and_cancels(gate, unit):
    def watch(done):
        seen.append(done)
        gate[0] = 1

    seen, out = [], np.zeros(1)
    report = kc.Monitor(watch).execute(hold, 1, gate, out=out, unit=unit)
    assert (report.unit, seen[0], seen[-1]) == (unit, 0, 1)

    gate[:] = 0
    with pytest.raises(ZeroDivisionError):
        kc.Monitor(lambda done: 1 / 0).execute(hold, 1, gate, out, unit=unit)
    monitor = kc.Monitor()
    threading.Timer(0.03, monitor.cancel).start()
    for _ in range(2):
        with pytest.raises(kc.CancelledError):
            monitor.execute(hold, 1, gate, out, unit=unit)
