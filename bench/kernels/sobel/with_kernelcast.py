"""The kernel in plain Python."""

import kernelcast as kc


def sobel(image, out):
    y, x = kc.global_id(0), kc.global_id(1)
    rows, columns = image.shape
    up, down = max(y - 1, 0), min(y + 1, rows - 1)
    left, right = max(x - 1, 0), min(x + 1, columns - 1)
    gx = image[up, right] + 2 * image[y, right] + image[down, right]
    gx -= image[up, left] + 2 * image[y, left] + image[down, left]
    gy = image[down, left] + 2 * image[down, x] + image[down, right]
    gy -= image[up, left] + 2 * image[up, x] + image[up, right]
    out[y, x] = min(abs(gx) + abs(gy), 255)
