/* One generation of Conway's Life. The board has a frame of dead cells, which the range's offset
 * skips and which must not be written. */
#include "bench/problem.h"

enum { SIDE = 2048, PITCH = SIDE + 2 };

static bool is_frame(int row, int column) {
    return row == 0 || row > SIDE || column == 0 || column > SIDE;
}

static bool lives(const uint8_t *cells, int row, int column) {
    int in_block = 0;
    for (int y = row - 1; y <= row + 1; y++)
        for (int x = column - 1; x <= column + 1; x++)
            in_block += cells[y * PITCH + x];
    return in_block == 3 || (in_block == 4 && cells[row * PITCH + column]);
}

static void set_up(bench_problem *problem) {
    uint8_t *cells = bench_input(problem, "cells", KERNEL_U8, PITCH, PITCH);
    bench_interval *next = bench_output(problem, "next", KERNEL_U8, PITCH, PITCH);
    problem->range = (kernel_range){.axes = 2, .size = {SIDE, SIDE}, .offset = {1, 1}};
    for (int i = 0; i < PITCH * PITCH; i++)
        cells[i] = !is_frame(i / PITCH, i % PITCH) && bench_random(problem) % 3 == 0;
    for (int i = 0; i < PITCH * PITCH; i++) {
        int row = i / PITCH, column = i % PITCH;
        next[i] =
            bench_within(is_frame(row, column) ? BENCH_UNWRITTEN : lives(cells, row, column), 0);
    }
}

const bench_benchmark life_benchmark = {"life", "Life, u8, 2048^2", BENCH_COMPUTE, set_up};
