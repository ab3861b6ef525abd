"""The kernel in plain Python."""

import kernelcast as kc


def csr(starts, columns, values, x, out):
    row = kc.global_id(0)
    total = 0.0
    for at in range(starts[row], starts[row + 1]):
        total += values[at] * x[columns[at]]
    out[row] = total
