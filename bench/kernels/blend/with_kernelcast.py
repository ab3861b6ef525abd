"""The kernel in plain Python."""

import kernelcast as kc


def blend(front, back, alpha, out):
    y, x = kc.global_id(0), kc.global_id(1)
    a = alpha[y, x]
    out[y, x] = (front[y, x] * a + back[y, x] * (255 - a) + 127) // 255
