/* Renders the Mandelbrot set to a PNG: a two-dimensional range, and a loop that each work-item
 * leaves at its own time. */
#include "example.h"

#include <math.h>
#include <stdlib.h>

/* Black inside the set; outside, from dark blue through orange to white as its edge nears. */
static void paint(uint8_t *pixel, int32_t steps, int32_t limit) {
    double t = log1p(steps) / log1p(limit), light = steps < limit ? 255 : 0;
    pixel[0] = (uint8_t)(light * fmin(1, 3 * t * t * t));
    pixel[1] = (uint8_t)(light * t * t);
    pixel[2] = (uint8_t)(light * (0.15 + 0.85 * t * pow(cos(t * M_PI * 0.75 - 0.2), 2)));
}

int main(int argc, char **argv) {
    example_usage(argc, argv, 0, 4, "[OUTPUT.png [WIDTH [HEIGHT [STEPS]]]]");
    const char *path = argc > 1 ? argv[1] : "mandelbrot.png";
    int width = example_count(argc, argv, 2, 1600, 16384);
    int height = example_count(argc, argv, 3, (3 * width + 3) / 4, 16384);
    int limit = example_count(argc, argv, 4, 500, 1000000);
    size_t count = (size_t)width * (size_t)height;
    int32_t *steps = example_zeros(count, sizeof *steps);

    double spacing = fmax(3.25 / width, 2.4 / height);
    kernel_instance *kernel = example_load(KERNEL_FOLDER "/mandelbrot.kca");
    example_check(kernel_bind_float(kernel, "left", -0.75 - spacing * width / 2));
    example_check(kernel_bind_float(kernel, "top", spacing * height / 2));
    example_check(kernel_bind_float(kernel, "spacing", spacing));
    example_check(kernel_bind_int(kernel, "limit", limit));
    example_check(
        kernel_bind_array(kernel, "steps", kernel_view_2d(KERNEL_I32, steps, height, width)));

    /* The first launch pays for compiling; the second shows the speed from then on. */
    example_run(kernel, kernel_range_2d(width, height), 1);
    example_run(kernel, kernel_range_2d(width, height), 1);
    kernel_free(kernel);

    uint8_t *pixels = example_zeros(count, 3);
    for (size_t i = 0; i < count; i++)
        paint(&pixels[3 * i], steps[i], limit);
    example_write_png(path, width, height, 3, pixels);
    free(pixels);
    free(steps);
    return 0;
}
