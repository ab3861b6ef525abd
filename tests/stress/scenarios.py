"""What scenarios.c does, to the Python package. Each has a fresh process, forked from this one.

The arguments name the scenarios to run. They are brief, unless STRESS_IN_FULL is set.
"""

import array
import concurrent.futures
import contextlib
import ctypes
import gc
import io
import itertools
import os
import random
import signal
import sys
import threading
import time
import warnings

import kernelcast as kc

LARGE = 200_003
NOTHING_REFUSED = 77


class Memory(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int64) for name in ("heap", "mapped", "resident")]


hardship = ctypes.CDLL("libhardship.so")
hardship.hardship_begin.argtypes = ctypes.c_char_p, ctypes.c_int64
hardship.hardship_end.restype = ctypes.c_bool
hardship.hardship_measure.restype = Memory


def brief_or_full(brief, full):
    return full if "STRESS_IN_FULL" in os.environ else brief


def in_child(body, *arguments):
    """The child ends as a script does, by way of Python's exit and then the C library's."""
    sys.stdout.flush()
    child = os.fork()
    if not child:
        signal.alarm(brief_or_full(120, 1200))
        body(*arguments)
        sys.exit()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, NOTHING_REFUSED), f"{body.__name__}{arguments} ended with {status}"
    return status


def increment(a):
    a[kc.global_id(0)] += 1


def launch(kernel, items, **options):
    a = array.array("i", bytes(4 * items))
    report = kernel.execute(items, a, **options)
    assert a.count(1) == items
    return report


def cooperate(out, factors):
    shared, me = kc.local(4, "int64"), kc.local_id(0)
    shared[me] = me
    kc.barrier()
    for factor in factors:
        out[me] += factor * abs(shared[3 - me])
    if me == 0:
        print("first", out[0])


def tour():
    out = array.array("q", [0] * 4)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        kc.kernel(cooperate).execute(kc.Range(4, group=4), out, (1, 2))
    assert (out.tolist(), printed.getvalue()) == ([9, 6, 3, 0], "first 9\n")

    large = kc.Array(1 << 19, "int32")
    loaded = kc.load(kc.kernel(increment).bytecode(large))
    with kc.Stream() as stream:
        stream.copy(large[:2], array.array("i", [5, 6]))
        stream.execute(loaded, len(large), large)
    assert (large[1], large[-1]) == (7, 1)
    assert 0 < kc.Context(seed=1).rand(3)[2] < 1


def eight_threads():
    def work(_):
        for step in range(brief_or_full(8, 2000)):
            launch(kc.kernel(increment) if step % 4 == 3 else shared, LARGE if step % 2 else 9)

    shared = kc.kernel(increment)
    sys.setswitchinterval(1e-5)
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))


def keep_busy():
    with contextlib.suppress(kc.CancelledError):
        while True:
            launch(kc.kernel(increment), LARGE, unit="jit,vm")
            tour()


def fork_beside_first_launch(module, delay):
    """The first fork comes while the other thread is importing the module."""
    inherited = kc.kernel(increment)
    threading.Thread(target=keep_busy, daemon=True).start()
    while module not in sys.modules:
        time.sleep(0.0001)
    for _ in range(2):
        in_child(lambda: (launch(inherited, LARGE), tour()))
        time.sleep(delay)
    launch(inherited, LARGE)


def forks():
    warnings.simplefilter("ignore", DeprecationWarning)  # of forking beside a thread
    in_child(tour)
    for seed in range(brief_or_full(1, 100)):
        delay = 0.02 * random.Random(seed).random() ** 2
        in_child(fork_beside_first_launch, "kernelcast._objects", delay)
    in_child(fork_beside_first_launch, "numpy", 0)


def exit_beside_compiles(delay):
    threading.Thread(target=keep_busy, daemon=True).start()
    time.sleep(delay)


def exits():
    for seed in range(brief_or_full(2, 200)):
        in_child(exit_beside_compiles, 0.15 * random.Random(seed).random())


def ctrl_c():
    """It comes at any moment of a tour, and the next tour works."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.unraisablehook = lambda _: None  # a finalizer may be what it interrupts
    for seed in range(brief_or_full(5, 1000)):
        delay = 0.01 * random.Random(seed).random()
        timer = threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT))
        with contextlib.suppress(KeyboardInterrupt):
            timer.start()
            while timer.is_alive():
                tour()
            time.sleep(0.001)
        timer.join()
        tour()


def half_a_processor():
    del os.environ["KERNELCAST_THREADS"]
    hardship.hardship_begin(b"quota", 0)
    launch(kc.kernel(increment), LARGE, unit="vm")
    assert len(os.listdir("/proc/self/task")) == 1
    tour()


def no_executable_memory():
    hardship.hardship_begin(b"code", 0)
    report = launch(kc.kernel(increment), LARGE, unit="jit,cpu")
    assert "forbids this process executable memory" in report.reason
    tour()


def tour_in_scarcity(scarcity, nth):
    """A tour succeeds or says what it lacked. False if nothing was refused."""
    hardship.hardship_begin(scarcity, nth)
    try:
        tour()
    except MemoryError:
        assert hardship.hardship_end()
        return True
    return hardship.hardship_end()


def refuse_each(scarcity, spread):
    nth = 1
    while tour_in_scarcity(scarcity, nth):
        nth += 1 + int(nth * spread)
    print(f"{scarcity.decode()}: {nth - 1} in a tour", end="; ")
    assert nth > 1
    tour()


def each_thread_is_refused():
    in_child(refuse_each, b"thread", 0)
    in_child(refuse_each, b"threads", 0)


def each_allocation_is_refused():
    refuse_each(b"allocation", brief_or_full(0.2, 0))
    refuse_each(b"allocations", brief_or_full(0.2, 0))


def each_first_allocation_is_refused():
    """A process for each turn reaches what is only ever made once."""
    for nth in itertools.count(1):
        if in_child(tour_twice, nth) == NOTHING_REFUSED:
            break
    print(f"{nth - 1} turns", end="; ")
    assert nth > 1


def tour_twice(nth):
    if not tour_in_scarcity(b"allocation", nth):
        sys.exit(NOTHING_REFUSED)
    tour()


def launch_twice_natively(nth):
    kernel = kc.kernel(increment)
    launch(kernel, 64, unit="vm")
    hardship.hardship_begin(b"allocation", nth)
    with contextlib.suppress(MemoryError):
        launch(kernel, 64, unit="jit")
    assert hardship.hardship_end()
    launch(kernel, 64, unit="jit")


def native_code_outlives_a_refusal():
    for nth in range(1, brief_or_full(6, 15)):
        in_child(launch_twice_natively, nth)


def expect_flat(step, count):
    def memory_after(steps):
        for _ in itertools.repeat(None, steps):
            step()
        gc.collect()
        sys._clear_type_cache()  # which keeps the names that were looked up
        return hardship.hardship_measure(), sys.getallocatedblocks()

    (before, blocks), (after, blocks_after) = memory_after(count // 5), memory_after(count)
    growth = {name: getattr(after, name) - getattr(before, name) for name, _ in Memory._fields_}
    print(f"{count} times: {growth}, Python's blocks {blocks_after - blocks:+}", end="; ")
    assert growth["heap"] < 64 << 10
    assert growth["resident"] < 2 << 20
    assert blocks_after - blocks < 50


def many_launches():
    kernel = kc.kernel(increment)
    expect_flat(lambda: launch(kernel, 64, unit="jit"), brief_or_full(10_000, 1_000_000))


def many_kernels():
    expect_flat(lambda: launch(kc.kernel(increment), 64, unit="jit"), brief_or_full(60, 10_000))


for name in sys.argv[1:]:
    print(name, end=": ")
    in_child(globals()[name])
    print("passed")
