/* The chores that the larger examples share. */
#include "example.h"

#include <errno.h>
#include <stb_image_write.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void example_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void example_usage(int argc, char **argv, int least, int most, const char *usage) {
    bool help = argc > 1 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0);
    if (!help && argc > least && argc <= most + 1)
        return;
    fprintf(help ? stdout : stderr, "Usage: %s %s\nKERNELCAST_UNIT chooses where it runs.\n",
            argv[0], usage);
    exit(help ? EXIT_SUCCESS : 2);
}

int example_count(int argc, char **argv, int index, int fallback, int most) {
    if (index >= argc)
        return fallback;
    char *end;
    long count = strtol(argv[index], &end, 10);
    if (*end || count < 1 || count > most) {
        fprintf(stderr, "'%s' should be a whole number from 1 to %d\n", argv[index], most);
        exit(2);
    }
    return (int)count;
}

void example_check(kernel_status status) {
    if (status)
        example_fail("%s", kernel_last_error()->message);
}

void *example_zeros(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory)
        example_fail("out of memory");
    return memory;
}

kernel_instance *example_load(const char *path) {
    kernel_module *module = kernel_module_load(path);
    kernel_instance *kernel = kernel_create(module, NULL);
    if (!kernel)
        example_fail("%s", kernel_last_error()->message);
    kernel_module_free(module); /* the kernel keeps it alive */
    return kernel;
}

double example_random(double low, double high) {
    static unsigned short state[3] = {1, 2, 3};
    return low + (high - low) * erand48(state);
}

kernel_range example_groups(int64_t count, int64_t group, int64_t each) {
    int64_t groups = (count + group * each - 1) / (group * each);
    return (kernel_range){.axes = 1, .size = {groups * group}, .group = {group}};
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

void example_run(kernel_instance *kernel, kernel_range range, int64_t passes) {
    double start = milliseconds();
    example_check(kernel_execute_passes(kernel, range, passes));
    const kernel_report *report = kernel_get_report(kernel);
    printf("ran on %s in %.1f ms: %s\n", report->unit, milliseconds() - start, report->reason);
}

static void append_to_file(void *file, void *data, int size) {
    fwrite(data, 1, (size_t)size, file);
}

/* stbi_write_png would not notice a full disk. */
void example_write_png(const char *path, int width, int height, int channels, const void *pixels) {
    FILE *file = fopen(path, "wb");
    if (!file ||
        !stbi_write_png_to_func(append_to_file, file, width, height, channels, pixels, 0) ||
        ferror(file) || fclose(file) != 0)
        example_fail("cannot write %s: %s", path, strerror(errno));
    printf("wrote %s, %d by %d\n", path, width, height);
}
