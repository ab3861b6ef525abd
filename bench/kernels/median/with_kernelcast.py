"""The kernel in plain Python."""

import kernelcast as kc


def middle(a, b, c):
    return max(min(a, b), min(max(a, b), c))


def ordered(a, b, c):
    return min(a, b, c), middle(a, b, c), max(a, b, c)


def median(image, out):
    y, x = kc.global_id(0), kc.global_id(1)
    rows, columns = image.shape
    up, down = max(y - 1, 0), min(y + 1, rows - 1)
    left, right = max(x - 1, 0), min(x + 1, columns - 1)
    a = ordered(image[up, left], image[up, x], image[up, right])
    b = ordered(image[y, left], image[y, x], image[y, right])
    c = ordered(image[down, left], image[down, x], image[down, right])
    out[y, x] = middle(max(a[0], b[0], c[0]), middle(a[1], b[1], c[1]), min(a[2], b[2], c[2]))
