"""Makes a random terrain and erodes it, on the blocks of a Dask array, in worker processes.

A point's height depends on its place in the whole array and not on its block, so any chunks give
the same terrain, bit for bit.

    python dask_terrain.py [SIZE]
"""

import sys
from typing import Any

import dask.array as da
import numpy as np
from dask.distributed import Client
from numpy.typing import NDArray

import kernelcast as kc

Heights = NDArray[np.float64]


@kc.kernel
def draw(block: Heights, seed: int, top: int, left: int, width: int) -> None:
    x, y = kc.global_id(0), kc.global_id(1)
    block[y - top, x - left] = kc.random(seed, y * width + x)


@kc.kernel
def erode(old: Heights, new: Heights) -> None:
    """Each point slides halfway down to the lowest of itself and its neighbours."""
    x, y = kc.global_id(0), kc.global_id(1)
    height, width = old.shape
    lowest = min(
        old[max(y - 1, 0), x],
        old[min(y + 1, height - 1), x],
        old[y, max(x - 1, 0)],
        old[y, min(x + 1, width - 1)],
        old[y, x],
    )
    new[y, x] = (old[y, x] + lowest) / 2


def draw_block(seed: int, block_info: dict[None, Any]) -> Heights:
    """The range's offset gives each work-item its place in the whole array."""
    info = block_info[None]
    (top, _), (left, _) = info["array-location"]
    block = np.empty(info["chunk-shape"])
    place = kc.Range(block.shape[::-1], offset=(left, top))
    draw.execute(place, block, seed, top, left, info["shape"][1])
    return block


def erode_block(block: Heights, steps: int) -> Heights:
    """Dask's blocks are shared, so the kernel writes to new ones."""
    for _ in range(steps):
        old, block = block, np.empty_like(block)
        erode.execute(old.shape[::-1], old, block)
    return block


def terrain(shape: tuple[int, int], chunks: Any, seed: int = 1, steps: int = 4) -> da.Array:
    chunks = da.core.normalize_chunks(chunks, shape)
    heights = da.map_blocks(draw_block, seed, chunks=chunks, meta=np.empty((0, 0)))
    # Each step reads one point further into the neighbouring blocks.
    return heights.map_overlap(
        erode_block, depth=steps, boundary="none", meta=np.empty((0, 0)), steps=steps
    )


if __name__ == "__main__":
    size = int(sys.argv[1]) if len(sys.argv) > 1 else 4000
    # The workers fill the processors, so each keeps its launches on one thread.
    with Client(threads_per_worker=1, env={"KERNELCAST_THREADS": "1"}, dashboard_address=None):
        print(f"mean height {terrain((size, size), 1000).mean().compute():.6f}")
