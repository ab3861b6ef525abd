/* Charts how bright a picture's pixels are. */
#include "example.h"

#include <stb_image.h>
#include <stdio.h>

enum { GROUP = 256, EACH = 16, BINS = 256 }; /* as histogram.kca expects */
enum { BAND = 16 };

static void print_chart(const int32_t *bins, int pixels) {
    static const char bar[] = "##################################################";
    for (int low = 0; low < BINS; low += BAND) {
        int count = 0;
        for (int bin = low; bin < low + BAND; bin++)
            count += bins[bin];
        int length = (int)((double)count / pixels * (sizeof bar - 1));
        printf("%3d to %3d %10d |%.*s\n", low, low + BAND - 1, count, length, bar);
    }
}

int main(int argc, char **argv) {
    example_usage(argc, argv, 1, 1, "PICTURE.png");
    int width, height;
    uint8_t *grey = stbi_load(argv[1], &width, &height, NULL, 1);
    if (!grey)
        example_fail("cannot read %s: %s", argv[1], stbi_failure_reason());
    int pixels = width * height;
    int32_t bins[BINS] = {0}, expected[BINS] = {0};

    kernel_instance *kernel = example_load(KERNEL_FOLDER "/histogram.kca");
    example_check(kernel_bind_array(kernel, "bytes", kernel_view_1d(KERNEL_U8, grey, pixels)));
    example_check(kernel_bind_array(kernel, "bins", kernel_view_1d(KERNEL_I32, bins, BINS)));
    example_run(kernel, example_groups(pixels, GROUP, EACH), 1);
    kernel_free(kernel);

    for (int i = 0; i < pixels; i++)
        expected[grey[i]]++;
    stbi_image_free(grey);
    int right = 0;
    for (int bin = 0; bin < BINS; bin++)
        right += bins[bin] == expected[bin];
    print_chart(bins, pixels);
    printf("%d of %d bins are right\n", right, BINS);
    return right != BINS;
}
