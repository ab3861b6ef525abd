"""The kernel in plain Python."""

import kernelcast as kc


def heat(u, out, rate):
    i, j, k = kc.global_id(0), kc.global_id(1), kc.global_id(2)
    planes, rows, columns = u.shape
    around = u[max(i - 1, 0), j, k] + u[min(i + 1, planes - 1), j, k]
    around += u[i, max(j - 1, 0), k] + u[i, min(j + 1, rows - 1), k]
    around += u[i, j, max(k - 1, 0)] + u[i, j, min(k + 1, columns - 1)]
    out[i, j, k] = u[i, j, k] + rate * (around - 6 * u[i, j, k])
