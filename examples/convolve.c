/* Filters an image file. The kernel knows only grey images: each channel of the interleaved
 * pixels is bound as a strided view, with nothing copied. */
#include "example.h"

#include <stb_image.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define FILTERS "blur | sharpen | edges | emboss"

typedef struct filter {
    const char *name;
    int size;
    float divisor, weights[25];
} filter;

// clang-format off
static const filter filters[] = {
    {"blur",    5, 256, {1,  4,  6,  4, 1,
                         4, 16, 24, 16, 4,
                         6, 24, 36, 24, 6,
                         4, 16, 24, 16, 4,
                         1,  4,  6,  4, 1}},
    {"sharpen", 3, 1,   { 0, -1,  0,   -1, 5, -1,    0, -1,  0}},
    {"edges",   3, 1,   {-1, -1, -1,   -1, 8, -1,   -1, -1, -1}},
    {"emboss",  3, 1,   {-2, -1,  0,   -1, 1,  1,    0,  1,  2}},
};
// clang-format on

static filter find_filter(const char *name) {
    for (size_t i = 0; i < sizeof filters / sizeof *filters; i++)
        if (strcmp(name, filters[i].name) == 0) {
            filter found = filters[i];
            for (int j = 0; j < found.size * found.size; j++)
                found.weights[j] /= found.divisor;
            return found;
        }
    example_fail("there is no filter '%s'; choose " FILTERS, name);
}

static bool is_same_file(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static kernel_view channel_view(uint8_t *first, int width, int height, int channels) {
    kernel_view view = kernel_view_2d(KERNEL_U8, first, height, width);
    view.stride[0] *= channels;
    view.stride[1] *= channels;
    return view;
}

int main(int argc, char **argv) {
    example_usage(argc, argv, 2, 3, "IMAGE OUTPUT.png [" FILTERS "]");
    filter chosen = find_filter(argc > 3 ? argv[3] : "blur");
    if (is_same_file(argv[1], argv[2]))
        example_fail("%s is the input; name another file for the output", argv[2]);
    int width, height, channels;
    uint8_t *image = stbi_load(argv[1], &width, &height, &channels, 0);
    if (!image)
        example_fail("cannot read %s as a PNG, JPEG, BMP, GIF, TGA or PNM image: %s", argv[1],
                     stbi_failure_reason());

    /* An alpha channel comes last, and is kept as it is. */
    int colours = channels < 3 ? 1 : 3;
    size_t size = (size_t)width * (size_t)height * (size_t)channels;
    uint8_t *out = memcpy(example_zeros(size, 1), image, size);

    kernel_instance *kernel = example_load(KERNEL_FOLDER "/convolve.kca");
    example_check(kernel_bind_array(
        kernel, "filter", kernel_view_2d(KERNEL_F32, chosen.weights, chosen.size, chosen.size)));
    for (int c = 0; c < colours; c++) {
        example_check(
            kernel_bind_array(kernel, "image", channel_view(image + c, width, height, channels)));
        example_check(
            kernel_bind_array(kernel, "out", channel_view(out + c, width, height, channels)));
        example_run(kernel, kernel_range_2d(width, height), 1);
    }
    kernel_free(kernel);

    example_write_png(argv[2], width, height, channels, out);
    free(out);
    stbi_image_free(image);
    return 0;
}
