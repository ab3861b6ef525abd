/* Grows Conway's Life from the five cells of the R-pentomino. Each generation is a pass, so one
 * launch runs them all and the board never leaves its unit in between. */
#include "example.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    example_usage(argc, argv, 0, 3, "[OUTPUT.png [SIZE [GENERATIONS]]]");
    const char *path = argc > 1 ? argv[1] : "life.png";
    int size = example_count(argc, argv, 2, 256, 16384);
    int generations = example_count(argc, argv, 3, 500, 1000000000);
    size_t cells = (size_t)size * (size_t)size;
    uint8_t *boards = example_zeros(2, cells);
    static const struct {
        int x, y;
    } seed[] = {{1, 0}, {2, 0}, {0, 1}, {1, 1}, {1, 2}};
    for (size_t i = 0; i < sizeof seed / sizeof *seed; i++)
        boards[(size / 2 + seed[i].y) % size * size + (size / 2 + seed[i].x) % size] = 1;

    kernel_instance *kernel = example_load(KERNEL_FOLDER "/life.kca");
    kernel_view view = kernel_view_nd(KERNEL_U8, boards, 3, (int64_t[]){2, size, size});
    example_check(kernel_bind_array(kernel, "boards", view));
    example_run(kernel, kernel_range_2d(size, size), generations);
    kernel_free(kernel);

    uint8_t *last = generations % 2 ? boards + cells : boards;
    int population = 0;
    for (size_t i = 0; i < cells; i++) {
        population += last[i];
        last[i] = last[i] ? 255 : 0;
    }
    printf("generation %d has %d living cells\n", generations, population);
    example_write_png(path, size, size, 1, last);
    free(boards);
    return 0;
}
