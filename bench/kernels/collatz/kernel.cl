/* The steps that each number from 1 up takes to reach 1. */
kernel void collatz(global int *restrict steps) {
    size_t i = get_global_id(0);
    int count = 0;
    for (ulong n = i + 1; n != 1; count++)
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    steps[i] = count;
}
