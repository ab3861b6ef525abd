/* The fuzz target for .npy files. What is read must be written and read back the same, and a kernel
 * must be able to reach its far corner. */
#include "cli/npy.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct memory_file {
    int descriptor;
    char path[32];
} memory_file;

static memory_file make_file(const void *data, size_t size) {
    memory_file file = {memfd_create("npy", 0), ""};
    REQUIRE(file.descriptor >= 0 && write(file.descriptor, data, size) == (ssize_t)size);
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
    return file;
}

static void require_round_trip(const npy_array *array) {
    memory_file file = make_file("", 0);
    output_file output;
    npy_array copy;
    REQUIRE(!output_prepare(&output, file.path) && !npy_write(array, &output) &&
            !output_commit(&output) && !npy_read(&copy, file.path));
    REQUIRE(copy.view.type == array->view.type && copy.view.rank == array->view.rank);
    for (int d = 0; d < copy.view.rank; d++)
        REQUIRE(copy.view.extent[d] == array->view.extent[d] &&
                copy.view.stride[d] == array->view.stride[d]);
    REQUIRE(memcmp(copy.view.data, array->view.data, array->size) == 0);
    free(copy.view.data);
    output_discard(&output);
    close(file.descriptor);
}

static void load_last_element(const npy_array *array) {
    char text[256];
    int length = sprintf(text, "kernel k(a: %s[%.*s]) $a", kernel_type_name(array->view.type),
                         array->view.rank - 1, ",,,,,");
    for (int d = 0; d < array->view.rank; d++)
        length += sprintf(text + length, " $a extent %d 1 sub", d);
    length += sprintf(text + length, " load drop end");
    kernel_module *module = kernel_module_parse(text, (size_t)length, "last.kca");
    kernel_instance *kernel = kernel_create(module, NULL);
    REQUIRE(kernel && !kernel_set_unit(kernel, "vm"));
    REQUIRE(!kernel_bind_array(kernel, "a", array->view));
    REQUIRE(kernel_execute(kernel, kernel_range_1d(1)) ==
            (array->size ? KERNEL_OK : KERNEL_ERROR_INDEX));
    kernel_free(kernel);
    kernel_module_free(module);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    memory_file file = make_file(data, size);
    npy_array array;
    if (npy_read(&array, file.path) == CLI_OK) {
        require_round_trip(&array);
        if (array.view.rank)
            load_last_element(&array);
    }
    free(array.view.data);
    close(file.descriptor);
    return 0;
}
