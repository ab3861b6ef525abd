"""The kernel in plain Python."""

import kernelcast as kc


def collatz(steps):
    i = kc.global_id(0)
    n = i + 1
    count = 0
    while n != 1:
        if n % 2 == 0:
            n //= 2
        else:
            n = 3 * n + 1
        count += 1
    steps[i] = count
