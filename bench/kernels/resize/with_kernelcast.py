"""The kernel in plain Python."""

import kernelcast as kc


def resize(image, out):
    i, j = kc.global_id(0), kc.global_id(1)
    rows, columns = image.shape
    y = i * (rows - 1) / (out.shape[0] - 1)
    x = j * (columns - 1) / (out.shape[1] - 1)
    top, left = int(y), int(x)
    bottom, right = min(top + 1, rows - 1), min(left + 1, columns - 1)
    dy, dx = y - top, x - left
    upper = image[top, left] * (1 - dx) + image[top, right] * dx
    lower = image[bottom, left] * (1 - dx) + image[bottom, right] * dx
    out[i, j] = upper * (1 - dy) + lower * dy
