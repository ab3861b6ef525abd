"""The kernel in plain Python."""

import kernelcast as kc


def convolution(image, weights, out, width):
    y, x = kc.global_id(0), kc.global_id(1)
    rows, columns = image.shape
    total = 0.0
    for i in range(width):
        row = min(max(y + i - width // 2, 0), rows - 1)
        for j in range(width):
            column = min(max(x + j - width // 2, 0), columns - 1)
            total += weights[i, j] * image[row, column]
    out[y, x] = total
