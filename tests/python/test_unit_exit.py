"""Python may exit while a daemon thread is in a launch."""

import subprocess
import sys
import textwrap

import pytest

# An exit that is slow gives the other threads time to meet what it has destroyed.
PREAMBLE = """
import array, ctypes, gc, os, sys, threading, time
import kernelcast as kc

libc = ctypes.CDLL(None)
libc["__cxa_atexit"](libc.usleep, ctypes.c_void_p(200_000), None)

def start(kernel, *arguments, **keywords):
    threading.Thread(target=kernel.execute, args=arguments, kwargs=keywords, daemon=True).start()
"""


def output_of(source, folder, *arguments):
    path = folder / "script.py"
    path.write_text(PREAMBLE + textwrap.dedent(source))
    command = [sys.executable, path, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.pool
def test_a_launch_has_stopped_before_the_libraries_are_destroyed(tmp_path, unit):
    source = """
        @kc.kernel
        def count(text):
            while True:
                kc.atomic_store(text, 0, 97 + (text[0] + 1) % 26, scope="system")

        libc.calloc.restype = ctypes.c_void_p
        address = libc.calloc(2, 4)
        text = (ctypes.c_int32 * 2).from_address(address)
        show = libc.puts, ctypes.c_void_p(address)
        for function, argument in [show, (libc.usleep, ctypes.c_void_p(5000))] * 20:
            libc["__cxa_atexit"](function, argument, None)
        start(count, 1, text, unit=sys.argv[1])
        while not text[0]:
            time.sleep(0.001)
    """
    letters = output_of(source, tmp_path, unit).split()
    assert letters == letters[:1] * 20


def test_a_thread_that_wants_to_print_keeps_the_stack_that_the_pool_uses(tmp_path):
    source = """
        @kc.kernel
        def talk():
            print(kc.global_id(0))

        class Stream:
            def write(self, text, sleep=time.sleep):
                self.writer = threading.get_native_id()
                writing.set()
                while True:
                    sleep(0.001)

            def flush(self):
                pass

        class Witness:
            def __del__(self, sleep=time.sleep, access=os.access, write=os.write):
                sleep(0.2)
                write(1, b"alive" if access(self.path, 0) else b"ended")

        writing, sys.stdout = threading.Event(), Stream()
        start(talk, 1 << 30, unit="vm")
        writing.wait()
        gc.disable()  # so that the witness lasts until Python has begun to end its threads
        witness = Witness()
        witness.cycle, witness.path = witness, f"/proc/self/task/{sys.stdout.writer}"
        del witness
    """
    assert output_of(source, tmp_path) == "alive"
