"""As much of OpenCL as it takes to run a handwritten kernel, with no package but NumPy."""

import ctypes
from collections.abc import Callable
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p, sizeof
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from posing import Array, Shape
from trial import InvalidRunError

# Each is the constant of CL/cl.h that has this name after CL_.
DEVICE_TYPE_CPU, DEVICE_TYPE_GPU = 2, 4
PLATFORM_VERSION, DEVICE_NAME = 0x901, 0x102B
PROGRAM_BUILD_LOG, KERNEL_NUM_ARGS = 0x1183, 0x1191
MEM_USE_HOST_PTR, MEM_COPY_HOST_PTR = 8, 32

MOST_PLATFORMS, LONGEST_TEXT = 16, 1 << 16


def sizes(values: Shape | None) -> Any:
    return values and (c_size_t * len(values))(*values)


class Device:
    """The first device of the first type that has any, with a context and a queue."""

    def __init__(self, *types: int) -> None:
        self.library = ctypes.CDLL("libOpenCL.so.1")
        self.owned: list[tuple[str, c_void_p]] = []
        self.platform, self.id = self.find(types)
        self.context = self.create("Context", None, 1, byref(self.id), None, None)
        self.queue = self.create("CommandQueue", self.context, self.id, c_uint64(0))

    def find(self, types: tuple[int, ...]) -> tuple[c_void_p, c_void_p]:
        platforms, device = (c_void_p * MOST_PLATFORMS)(), c_void_p()
        self.call("clGetPlatformIDs", len(platforms), platforms, None)
        for device_type, platform in product(types, map(c_void_p, filter(None, platforms))):
            if not self.library.clGetDeviceIDs(
                platform, c_uint64(device_type), 1, byref(device), None
            ):
                return platform, device
        raise InvalidRunError("OpenCL has no device of the type that this side needs")

    def call(self, function: str, *arguments: Any) -> None:
        if status := getattr(self.library, function)(*arguments):
            raise InvalidRunError(f"{function} gave {status}")

    def create(self, what: str, *arguments: Any) -> c_void_p:
        function, status = getattr(self.library, f"clCreate{what}"), c_int()
        function.restype = c_void_p
        handle = c_void_p(function(*arguments, byref(status)))
        if status:
            raise InvalidRunError(f"clCreate{what} gave {status.value}")
        return handle

    def own(self, kind: str, handle: c_void_p) -> c_void_p:
        self.owned.append((kind, handle))
        return handle

    def clear(self) -> None:
        """Releases all the programs, kernels and buffers that have been made."""
        while self.owned:
            kind, handle = self.owned.pop()
            self.call(f"clRelease{kind}", handle)

    def text(self, function: str, *subject: Any) -> str:
        text = ctypes.create_string_buffer(LONGEST_TEXT)
        self.call(function, *subject, c_size_t(len(text)), text, None)
        return text.value.decode(errors="replace")

    def name(self) -> str:
        return self.text("clGetDeviceInfo", self.id, DEVICE_NAME)

    def version(self) -> str:
        return self.text("clGetPlatformInfo", self.platform, PLATFORM_VERSION)

    def build(self, source: str, options: str) -> c_void_p:
        text = c_char_p(source.encode())
        program = self.own(
            "Program", self.create("ProgramWithSource", self.context, 1, byref(text), None)
        )
        if self.library.clBuildProgram(program, 0, None, options.encode(), None, None):
            log = self.text("clGetProgramBuildInfo", program, self.id, PROGRAM_BUILD_LOG)
            raise InvalidRunError(f"the build failed: {log}")
        return program

    def buffer(self, flags: int, array: Array) -> c_void_p:
        memory = c_size_t(array.nbytes), c_void_p(array.ctypes.data)
        return self.own("MemObject", self.create("Buffer", self.context, c_uint64(flags), *memory))

    def transfer(self, direction: str, buffer: c_void_p, array: Array) -> None:
        """The direction is Read or Write."""
        memory = c_size_t(0), c_size_t(array.nbytes), c_void_p(array.ctypes.data)
        self.call(f"clEnqueue{direction}Buffer", self.queue, buffer, True, *memory, 0, None, None)

    def kernel(self, program: c_void_p, name: str, offered: list[Any]) -> c_void_p:
        """With as many of the buffers and NumPy scalars bound as it takes."""
        kernel, count = self.own("Kernel", self.create("Kernel", program, name.encode())), c_uint()
        self.call(
            "clGetKernelInfo", kernel, KERNEL_NUM_ARGS, c_size_t(sizeof(count)), byref(count), None
        )
        for index, argument in enumerate(offered[: count.value]):
            data = argument.tobytes() if isinstance(argument, np.generic) else bytes(argument)
            self.call("clSetKernelArg", kernel, index, c_size_t(len(data)), data)
        return kernel

    def enqueuer(
        self, kernel: c_void_p, size: Shape, group: Shape | None, offset: Shape
    ) -> Callable[[], None]:
        shape = len(size), sizes(offset), sizes(size), sizes(group)
        return partial(
            self.call, "clEnqueueNDRangeKernel", self.queue, kernel, *shape, 0, None, None
        )

    def finish(self) -> None:
        self.call("clFinish", self.queue)
