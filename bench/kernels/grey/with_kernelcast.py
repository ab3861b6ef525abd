"""The kernel in plain Python."""

import kernelcast as kc


def grey(image, out):
    y, x = kc.global_id(0), kc.global_id(1)
    red, green, blue = image[y, x, 0], image[y, x, 1], image[y, x, 2]
    out[y, x] = int(0.299 * red + 0.587 * green + 0.114 * blue + 0.5)
