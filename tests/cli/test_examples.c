/* Runs each example on a small input, on the unit that EXAMPLE_UNIT names, and checks its result.
 */
#include "tests/cli/shell.h"

#include <complex.h>
#include <stb_image.h>
#include <stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *unit(void) {
    const char *name = getenv("EXAMPLE_UNIT");
    return name ? name : "vm";
}

static void expect_example(const char *command, const char *part) {
    char place[32];
    snprintf(place, sizeof place, "ran on %s", unit());
    EXPECT_SUCCEEDS("KERNELCAST_UNIT=%s %s", unit(), command);
    EXPECT_CONTAINS(shell_output, place);
    EXPECT_CONTAINS(shell_output, part);
}

/* Reads out.png, which must have just this many pixels and channels. */
static void read_picture(void *pixels, int width, int height, int channels) {
    int columns = 0, rows = 0, depth = 0;
    uint8_t *found = stbi_load("out.png", &columns, &rows, &depth, 0);
    if (EXPECT(columns == width && rows == height && depth == channels))
        memcpy(pixels, found, (size_t)width * (size_t)height * (size_t)channels);
    stbi_image_free(found);
}

static void vector_add(void) {
    shell_start();
    expect_example("vector_add", "1000000 of 1000000 sums are right");
}

static void mandelbrot(void) {
    enum { WIDTH = 104, HEIGHT = 80, STEPS = 16 };
    shell_start();
    expect_example("mandelbrot out.png 104 80 16", "wrote out.png");
    uint8_t pixels[HEIGHT][WIDTH][3] = {0};
    read_picture(pixels, WIDTH, HEIGHT, 3);
    int wrong = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            double complex c = -2.375 + x / 32.0 + (1.25 - y / 32.0) * I, z = 0;
            int n = 0;
            for (; n < STEPS && cabs(z) <= 2; n++)
                z = z * z + c;
            wrong += (n == STEPS) != (memcmp(pixels[y][x], "\0\0\0", 3) == 0);
        }
    EXPECT_INT(wrong, 0);
}

static void black_scholes(void) {
    shell_start();
    expect_example("black_scholes 1001", "call 10.45, put 5.57\n1001 of 1001");
}

static void nbody(void) {
    shell_start();
    expect_example("nbody 101 50", "energy is conserved");
    /* Bodies that stood still would conserve energy too. */
    const char *kinetic = strstr(shell_output, "after: kinetic ");
    EXPECT(kinetic && strtod(kinetic + strlen("after: kinetic "), NULL) > 0.01);
}

static void life(void) {
    enum { SIZE = 21, GENERATIONS = 61 }; /* long enough to grow round the torus */
    uint8_t board[SIZE][SIZE] = {[10] = {[11] = 255, 255}, {[10] = 255, 255}, {[11] = 255}};
    uint8_t next[SIZE][SIZE];
    for (int generation = 0; generation < GENERATIONS; generation++) {
        for (int y = 0; y < SIZE; y++)
            for (int x = 0; x < SIZE; x++) {
                int around = 0;
                for (int n = 0; n < 9; n++)
                    around += n != 4 &&
                              board[(y + SIZE - 1 + n / 3) % SIZE][(x + SIZE - 1 + n % 3) % SIZE];
                next[y][x] = around == 3 || (around == 2 && board[y][x]) ? 255 : 0;
            }
        memcpy(board, next, sizeof board);
    }
    shell_start();
    expect_example("life out.png 21 61", "generation 61");
    memset(next, 1, sizeof next);
    read_picture(next, SIZE, SIZE, 1);
    EXPECT(memchr(board, 255, sizeof board) && memcmp(next, board, sizeof board) == 0);
}

static int clamp(int value, int most) {
    if (value < 0)
        return 0;
    return value > most ? most : value;
}

static void convolve(void) {
    enum { WIDTH = 13, HEIGHT = 7 };
    static const int emboss[3][3] = {{-2, -1, 0}, {-1, 1, 1}, {0, 1, 2}};
    uint8_t in[HEIGHT][WIDTH][4], out[HEIGHT][WIDTH][4] = {0};
    for (size_t i = 0; i < sizeof in; i++)
        ((uint8_t *)in)[i] = (uint8_t)(i * i % 251);
    shell_start();
    EXPECT(stbi_write_png("in.png", WIDTH, HEIGHT, 4, in, 0));
    expect_example("convolve in.png out.png emboss", "wrote out.png");
    read_picture(out, WIDTH, HEIGHT, 4);
    int wrong = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int c = 0; c < 4; c++) {
                int sum = 0;
                for (int n = 0; n < 9; n++)
                    sum += emboss[n / 3][n % 3] *
                           in[clamp(y + 1 - n / 3, HEIGHT - 1)][clamp(x + 1 - n % 3, WIDTH - 1)][c];
                wrong += out[y][x][c] != (c == 3 ? in[y][x][c] : clamp(sum, 255));
            }
    EXPECT_INT(wrong, 0);
    EXPECT_SAYS(1, "cannot read a.npy", "convolve a.npy out.png");
    EXPECT_SAYS(1, "is the input", "convolve in.png ./in.png");
    EXPECT_SAYS(1, "No space", "convolve in.png /dev/full");
    EXPECT_SAYS(2, "Usage", "convolve");
}

static void host_call(void) {
    shell_start();
    if (strcmp(unit(), "opencl") == 0) {
        EXPECT_SAYS(1, "host", "KERNELCAST_UNIT=opencl host_call 100");
        return;
    }
    expect_example("host_call 100", "zero 3 of J0 is 8.6537279129\n100 of 100");
    EXPECT_CONTAINS(shell_output, "zero 1 of J0 is 2.4048255577");
}

/* The sizes below take several groups, of which the last is only partly filled. */

static void reduce(void) {
    shell_start();
    expect_example("reduce 9001", "add up to 3.1416, which is right");
}

static void histogram(void) {
    enum { WIDTH = 256, HEIGHT = 37 };
    uint8_t pixels[HEIGHT][WIDTH];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            pixels[y][x] = y < 30 ? (uint8_t)x : 255; /* ramps, then rows that crowd one bin */
    shell_start();
    EXPECT(stbi_write_png("in.png", WIDTH, HEIGHT, 1, pixels, 0));
    expect_example("histogram in.png", "256 of 256 bins are right");
    EXPECT_CONTAINS(shell_output, "  0 to  15        480 |##\n");
    EXPECT_CONTAINS(shell_output, "240 to 255       2272 |###########\n");
    EXPECT_SAYS(1, "cannot read a.npy", "histogram a.npy");
}

static void tiled_matmul(void) {
    shell_start();
    expect_example("tiled_matmul 35 50 21", "735 of 735 elements are right");
}

static void bitonic_sort(void) {
    shell_start();
    expect_example("bitonic_sort 12", "4096 of 4096 keys are in their place");
    expect_example("bitonic_sort 3", "8 of 8 keys are in their place"); /* less than a tile */
}

static void prefix_sum(void) {
    shell_start();
    expect_example("prefix_sum 20002", "2262 primes up to 20002\n20003 of 20003");
    EXPECT_CONTAINS(shell_output, "1229 primes up to 10000\n");
}

TEST_MAIN(TEST(vector_add), TEST(mandelbrot), TEST(black_scholes), TEST(nbody), TEST(life),
          TEST(convolve), TEST(host_call), TEST(reduce), TEST(histogram), TEST(tiled_matmul),
          TEST(bitonic_sort), TEST(prefix_sum))
