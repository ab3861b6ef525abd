"""Kernels among the rest of a Python program: printing, C calls, pickles, threads and processes."""

import concurrent.futures
import ctypes
import ctypes.util
import functools
import math
import os
import pickle
import subprocess
import sys
import textwrap
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kernelcast as kc

PREAMBLE = """
import os, pickle, signal, sys, threading, time
import numpy as np
import kernelcast as kc

@kc.kernel
def double(a):
    a[kc.global_id(0)] *= 2

def works(kernel=double, **options):
    a = np.arange(100_000)
    kernel.execute(len(a), a, **options)
    return (a == np.arange(0, 200_000, 2)).all()
"""


@kc.kernel
def add(a, b, out):
    """Adds two arrays."""
    i = kc.global_id(0)
    out[i] = a[i] + b[i]


@pytest.fixture
def script(tmp_path):
    """Runs a script that must succeed, and gives what it printed."""

    def launch(source, *arguments, **variables):
        path = tmp_path / "script.py"
        path.write_text(PREAMBLE + textwrap.dedent(source))
        command = [sys.executable, path, *arguments]
        done = subprocess.run(
            command, env=os.environ | variables, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return launch


@pytest.mark.device
def test_print_writes_what_python_would(run, capsys):
    def show(n, x, a):
        print("n is", n, n > 1, x, x * 1e16, x / 3, -x * math.inf, a[0], (n, x), complex(x, -n) / 4)
        print(n, "100%", "{}", sep="; ")
        print(f"item {n} of {x}")
        print()

    arguments = 3, 1.0, np.float32([0.1])
    show(*arguments)
    expected = capsys.readouterr().out
    run(kc.kernel(show), 1, *arguments)
    assert capsys.readouterr().out == expected


def test_each_item_prints_a_whole_line(run, capsys):
    @kc.kernel
    def announce():
        print("item", kc.global_id(0))

    run(announce, 3000)
    assert sorted(capsys.readouterr().out.splitlines()) == sorted(f"item {i}" for i in range(3000))


def test_an_errcheck_is_refused():
    fabs = ctypes.CDLL(ctypes.util.find_library("m")).fabs
    fabs.argtypes, fabs.restype = (ctypes.c_double,), ctypes.c_double

    @kc.kernel
    def size(out):
        out[0] = fabs(-2)

    size.execute(1, np.zeros(1))
    fabs.errcheck = lambda result, *_: result + 1
    with pytest.raises(kc.CompileError, match="errcheck"):
        size.execute(1, np.zeros(1))


@pytest.mark.pool
def test_a_c_function(run):
    ldexp = ctypes.CDLL(ctypes.util.find_library("m")).ldexp
    ldexp.argtypes, ldexp.restype = (ctypes.c_double, ctypes.c_int), ctypes.c_double

    @kc.kernel
    def powers(out):
        out[kc.global_id(0)] = ldexp(3, kc.global_id(0))

    out = np.zeros(50)
    run(powers, 50, out)
    assert_array_equal(out, 3 * 2.0 ** np.arange(50))
    with pytest.raises(kc.UnitError):
        powers.execute(50, out, unit="opencl")
    assert str(powers.execute(50, out, unit="opencl,vm").unit) == "vm"


@pytest.mark.pool
def test_a_python_callback_may_launch(run):
    @ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_int64)
    def doubled(n):
        a = np.array([n], float)
        add.execute(1, a, a, a)
        return a[0]

    @kc.kernel
    def outer(out):
        out[kc.global_id(0)] = doubled(kc.global_id(0))

    out = np.zeros(2000)
    run(outer, 2000, out)
    assert_array_equal(out, 2 * np.arange(2000))


def test_a_decorator_that_changes_a_helper_is_kept():
    def negated(function):
        @functools.wraps(function)
        def wrapper(*arguments):
            return -function(*arguments)

        return wrapper

    @negated
    def square(x):
        return x * x

    @kc.kernel
    def squares(out):
        out[kc.global_id(0)] = square(kc.global_id(0))

    out = np.zeros(3)
    squares.execute(3, out)
    assert out.tolist() == [0, -1, -4]


def test_recursion_runs_in_the_interpreter():
    def fibonacci(n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    @kc.kernel
    def series(out):
        out[kc.global_id(0)] = fibonacci(kc.global_id(0))

    out = np.zeros(10)
    assert str(series.execute(10, out).unit) == "vm"
    assert out.tolist() == [fibonacci(n) for n in range(10)]


def test_fast_math(run):
    @kc.kernel(fastmath=True)
    def soft(a):
        i = kc.global_id(0)
        a[i] = math.exp(-a[i]) / math.sqrt(1.0 + a[i])

    a = np.linspace(0, 4, 100, dtype=np.float32)
    expected = np.exp(-a) / np.sqrt(1 + a)
    run(soft, 100, a)
    assert_allclose(a, expected, rtol=1e-5)


def test_inspection(tmp_path):
    a, out = np.arange(3.0), np.zeros(3)
    assert (add.__name__, add.__doc__) == ("add", "Adds two arrays.")
    assert "kernel void" in add.opencl(a, a, out)
    path = tmp_path / "add.kcb"
    path.write_bytes(add.bytecode(a, a, out))
    assert not out.any()
    for source in (path, str(path), path.read_bytes()):
        out[:] = 0
        report = kc.load(source).execute(3, a, a, out)
        assert out.tolist() == [0, 2, 4]
        assert report.reason
    with pytest.raises(kc.Error):
        kc.load(path.read_bytes()[:-3])
    assert {"vm", "jit"} <= {unit.name for unit in kc.units()}


def test_pickles():
    a = np.arange(3.0)
    for kernel in (add, kc.load(add.bytecode(a, a, a))):
        out = np.zeros(3)
        pickle.loads(pickle.dumps(kernel)).execute(3, a, a, out)
        assert out.tolist() == [0, 2, 4]


def test_threads_share_a_kernel_from_its_first_launch(run):
    @kc.kernel
    def fill(out, value):
        out[kc.global_id(0)] = value

    def work(number):
        for step in range(100):
            out = np.zeros(500, ("f4", "i8", "u2")[step % 3])
            run(fill, 500, out, number + step)
            assert (out == number + step).all()

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(0, 4000, 1000)))


@pytest.mark.pool
def test_python_runs_during_a_launch(run):
    @kc.kernel
    def wait(flags):
        kc.atomic_store(flags, 0, 1, scope="system")
        while not kc.atomic_load(flags, 1, scope="system"):
            kc.sleep(1000)
        flags[2] = 1

    flags = np.zeros(3, np.int32)
    thread = threading.Thread(target=run, args=(wait, 1, flags), daemon=True)
    thread.start()
    while thread.is_alive() and not flags[0]:
        thread.join(0.001)
    flags[1] = 1
    thread.join()
    assert flags[2] == 1


@pytest.mark.pool
def test_ctrl_c_ends_an_endless_kernel(script, unit):
    source = """
        @kc.kernel
        def endless(started):
            kc.atomic_store(started, 0, 1, scope="system")
            while True:
                pass

        def interrupt():
            while not started[0]:
                time.sleep(0.001)
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        started = np.zeros(1, np.int32)
        threading.Thread(target=interrupt, daemon=True).start()
        try:
            endless.execute(10_000, started)
        except KeyboardInterrupt:
            print("interrupted", works())
    """
    assert script(source, KERNELCAST_UNIT=unit) == "interrupted True\n"


@pytest.mark.device
def test_fork(script, unit):
    source = """
        assert works(unit=sys.argv[1])
        child = os.fork()
        assert works(unit=sys.argv[1] + ",cpu")
        if child:
            print(os.waitpid(child, 0)[1])
    """
    assert script(source, unit) == "0\n"


@pytest.mark.opencl
def test_a_child_of_fork_has_lost_the_device_s_arrays(script):
    source = """
        x = kc.adapt("opencl", np.ones(2))
        pickled = pickle.dumps(x)
        double.execute(2, x)
        if not os.fork():
            try:
                x[0]
            except kc.DeviceLostError:
                x[...] = pickle.loads(pickled)
                print(x, pickle.loads(pickled).unit)
            sys.exit()
        print(os.wait()[1], x)
    """
    assert script(source) == "[1. 1.] cpu\n0 [2. 2.]\n"


def test_a_kernel_goes_to_a_spawned_process(script):
    source = """
        import multiprocessing

        if __name__ == "__main__":
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(works(), pool.apply(works, (double,)))
    """
    assert script(source) == "True True\n"


def test_a_long_launch_without_llvm_warns_once(script):
    source = """
        import warnings

        @kc.kernel
        def wait(done):
            while not kc.atomic_load(done, 0, scope="system"):
                pass

        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for _ in range(2):
                done = np.zeros(1, np.int32)
                threading.Timer(0.5, done.fill, (1,)).start()
                wait.execute(1, done)
        print(works(), *(warning.message for warning in caught), sep="\\n")
    """
    works, warning = script(source, KERNELCAST_LLVM="missing.so").splitlines()
    assert works == "True"
    assert "libllvm" in warning


def test_a_file_that_is_edited_after_import(define, tmp_path):
    module = define("import kernelcast as kc\n@kc.kernel\ndef store(a):\n    a[0] = 1\n")
    path = tmp_path / f"{module.__name__}.py"
    path.write_text(path.read_text().replace("= 1", "= 22"))
    a = np.zeros(1)
    module.store.execute(1, a)
    assert a[0] == 1


def test_a_jupyter_session(tmp_path, monkeypatch):
    pytest.importorskip("ipykernel")
    from jupyter_client.manager import KernelManager

    for variable in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    manager = KernelManager(transport="ipc", ip="socket")
    manager.start_kernel()
    client = manager.client()

    def cell(source):
        texts = []

        def collect(message):
            content = message["content"]
            texts.append(content.get("text", "") + content.get("evalue", ""))

        client.execute_interactive(source, output_hook=collect, timeout=120)
        return "".join(texts)

    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        assert cell("import kernelcast as kc, array\na = array.array('d', [1, 2])") == ""
        assert cell("def f(x):\n    return x + 1") == ""
        assert cell("%xmode Plain\n@kc.kernel\ndef show(a, i):\n    print(f(a[i]))")
        assert cell("show.execute(1, a, 1);") == "3.0\n"
        assert cell("def f(x):\n    return x * 10") == ""
        assert cell("show.execute(1, a, 1);") == "20.0\n"
        assert "index 2 " in cell("show.execute(1, a, 2)")
        assert "    return x.nothing\n" in cell(
            "def f(x):\n    return x.nothing\nshow.execute(1, a, 0)"
        )
        timed = "%%time\n@kc.kernel\ndef timed():\n    print(6 * 7)\ntimed.execute(1);"
        assert cell(timed).startswith("42\n")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
