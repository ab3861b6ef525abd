"""The kernel in plain Python."""

import kernelcast as kc


def fir(signal, taps, out):
    i = kc.global_id(0)
    total = 0
    for k in range(len(taps)):
        total += taps[k] * signal[i + k]
    out[i] = max(-32768, min(total >> 13, 32767))
