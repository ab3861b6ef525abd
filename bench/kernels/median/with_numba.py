"""The kernel in Numba."""

from numba import prange
from numba_options import helper, kernel


@helper
def middle(a, b, c):
    return max(min(a, b), min(max(a, b), c))


@helper
def ordered(a, b, c):
    return min(a, b, c), middle(a, b, c), max(a, b, c)


@kernel
def median(image, out):
    rows, columns = image.shape
    for y in prange(rows):
        up, down = max(y - 1, 0), min(y + 1, rows - 1)
        for x in range(columns):
            left, right = max(x - 1, 0), min(x + 1, columns - 1)
            a = ordered(image[up, left], image[up, x], image[up, right])
            b = ordered(image[y, left], image[y, x], image[y, right])
            c = ordered(image[down, left], image[down, x], image[down, right])
            low, high = max(a[0], b[0], c[0]), min(a[2], b[2], c[2])
            out[y, x] = middle(low, middle(a[1], b[1], c[1]), high)
