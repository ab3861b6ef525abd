"""The kernel in Numba."""

from numba import int32, prange
from numba_options import kernel


@kernel
def fir(signal, taps, out):
    for i in prange(len(out)):
        # A slice spares each index the test for a negative one.
        window, total = signal[i:], int32(0)
        for k in range(len(taps)):
            total = int32(total + taps[k] * window[k])
        out[i] = max(-32768, min(total >> 13, 32767))
