"""The kernel in plain Python."""

import kernelcast as kc


def argmax(scores, out):
    i = kc.global_id(0)
    best, largest = 0, scores[i, 0]
    for j in range(1, scores.shape[1]):
        if scores[i, j] > largest:
            best, largest = j, scores[i, j]
    out[i] = best
