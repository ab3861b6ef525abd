/* The arrays and numbers of a case file. */
#ifndef TESTS_LAUNCH_VALUES_H
#define TESTS_LAUNCH_VALUES_H

#include "kernelcast.h"

/* Reads "2x3x4" into at most `most` numbers, and gives their count. */
int values_parse_shape(const char *text, int64_t *numbers, int most);

/* A dense array of unwritten elements between two guards. */
kernel_view values_allocate(kernel_type type, const char *shape);
void values_free(const kernel_view *array);
int64_t values_length(const kernel_view *array);
bool values_guards_intact(const kernel_view *array);

/* Reads exactly `length` elements from a list such as "1 -2 0*8 _", where *N repeats a value and _
 * is an unwritten element. 7..4 counts from 7 to 4, and 0..6/2 in steps of 2; a last word of "..."
 * repeats the list. The values of f16 and bf16 are their bits. False if the list is bad. */
bool values_parse(const char *list, kernel_type type, void *elements, int64_t length);

/* Sorts integers in ascending order, as if they had no sign. */
void values_sort(kernel_type type, void *elements, int64_t length);

/* Whether two elements have the same bits, or are both NaN. */
bool values_match(kernel_type type, const void *a, const void *b);
void values_format(kernel_type type, const void *element, char *text, size_t size);

#endif
