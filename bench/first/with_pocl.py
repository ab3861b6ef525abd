"""A first result from OpenCL C, with no help from a disk cache."""

import os
from pathlib import Path

os.environ.update(POCL_KERNEL_CACHE="0", PYOPENCL_NO_CACHE="1")

import pyopencl as cl


def run(a, b, out):
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    source = Path(__file__).parents[1].joinpath("kernels/add/kernel.cl").read_text()
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=x) for x in (a, b, out)]
    cl.Program(context, source).build().add(queue, out.shape, None, *buffers)
    cl.enqueue_copy(queue, out, buffers[-1])
