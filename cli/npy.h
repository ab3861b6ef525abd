/* NumPy's .npy files, versions 1 to 3. */
#ifndef CLI_NPY_H
#define CLI_NPY_H

#include "cli/output.h"

/* A dense array in this machine's byte order. Its rank may be 0. The owner frees view.data. */
typedef struct npy_array {
    kernel_view view;
    size_t size; /* in bytes */
    bool fortran_order;
} npy_array;

typedef struct npy_text {
    char text[160];
} npy_text;

/* A shape as NumPy shows it: "(3,)" or "(2, 3)". */
npy_text npy_shape_text(const kernel_view *view);

/* NumPy's name for the type, such as "float32". */
const char *npy_type_name(kernel_type type);

/* `name` stands for the array in messages. */
cli_status npy_zeros(npy_array *array, const char *name, kernel_type type, int rank,
                     const int64_t *extent);
cli_status npy_read(npy_array *array, const char *path);
cli_status npy_write(const npy_array *array, output_file *output);

#endif
