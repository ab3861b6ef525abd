"""The kernel in Numba."""

from numba import float32 as f32
from numba import int32, prange
from numba_options import kernel


@kernel
def grey(image, out):
    # Flat views make the stride of 3 a constant, which lets the loop be vectorised.
    colours, flat = image.reshape(-1), out.reshape(-1)
    for i in prange(len(flat)):
        red, green, blue = f32(colours[3 * i]), f32(colours[3 * i + 1]), f32(colours[3 * i + 2])
        flat[i] = int32(f32(0.299) * red + f32(0.587) * green + f32(0.114) * blue + f32(0.5))
