"""The kernel in plain Python."""

import kernelcast as kc


def substring(text, pattern, out):
    row = kc.global_id(0)
    found = -1
    for start in range(text.shape[1] - len(pattern) + 1):
        k = 0
        while k < len(pattern) and text[row, start + k] == pattern[k]:
            k += 1
        if k == len(pattern):
            found = start
            break
    out[row] = found
