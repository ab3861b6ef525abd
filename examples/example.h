/* The chores that the larger examples share. Each of these ends the program if it fails. */
#ifndef EXAMPLES_EXAMPLE_H
#define EXAMPLES_EXAMPLE_H

#include <kernelcast.h>

/* The folder that holds the .kca files. The build sets it, so that the examples run anywhere. */
#ifndef KERNEL_FOLDER
#define KERNEL_FOLDER "."
#endif

__attribute__((format(printf, 1, 2))) _Noreturn void example_fail(const char *format, ...);

/* Exits with status 2, or 0 for --help, unless there are `least` to `most` arguments. */
void example_usage(int argc, char **argv, int least, int most, const char *usage);

/* argv[index] as a number from 1 to `most`, or `fallback` if it was not given. */
int example_count(int argc, char **argv, int index, int fallback, int most);

void example_check(kernel_status status);
void *example_zeros(size_t count, size_t size);
kernel_instance *example_load(const char *path);

/* The next of a fixed sequence of numbers, spread evenly from `low` to `high`. */
double example_random(double low, double high);

/* Enough whole groups of `group` items to cover `count` elements, if an item takes `each`. */
kernel_range example_groups(int64_t count, int64_t group, int64_t each);

/* Launches the kernel, and prints where it ran, why there, and for how long. */
void example_run(kernel_instance *kernel, kernel_range range, int64_t passes);

void example_write_png(const char *path, int width, int height, int channels, const void *pixels);

#endif
