/* Puts a module that has verified through every stage behind the verifier. */
#include "scheduler/instance.h"
#include "tests/fuzz/fuzz.h"
#include "vm/forms/binary.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* One module in so many goes through each of the slower stages. */
enum { CHECK_ODDS = 4, OPENCL_ODDS = 2, JIT_ODDS = 16 };

enum { MOST_KERNELS = 3, ARRAY_BYTES = 1 << 16 };

_Noreturn void fuzz_fail(const char *condition) {
    fprintf(stderr, "failed: %s\nlast error: %s\n", condition, kernel_last_error()->message);
    abort();
}

/* Takes a number below `count` out of the choices that are left. */
static int choose(uint64_t *choices, int count) {
    *choices = *choices * UINT64_C(6364136223846793005) + 1;
    return (int)((*choices >> 33) % (uint64_t)count);
}

/* ---- The forms ---- */

static void require_binary(kernel_module *copy, const void *binary, size_t size) {
    REQUIRE(copy);
    size_t copy_size;
    void *copy_binary = kernel_module_binary(copy, &copy_size);
    REQUIRE(copy_binary && copy_size == size && memcmp(copy_binary, binary, size) == 0);
    free(copy_binary);
    kernel_module_free(copy);
}

/* Gives the binary's checksum, which comments and layout do not change. */
static uint32_t require_round_trips(const kernel_module *module) {
    size_t size;
    uint8_t *binary = kernel_module_binary(module, &size);
    char *text = kernel_module_text(module, true);
    REQUIRE(binary && text);
    require_binary(kernel_module_parse(binary, size, "copy.kcb"), binary, size);
    require_binary(kernel_module_parse(text, strlen(text), "copy.kca"), binary, size);
    uint32_t checksum;
    memcpy(&checksum, binary + FORMS_CHECKSUM_AT, sizeof checksum);
    free(text);
    free(binary);
    return checksum;
}

/* ---- Arguments ---- */

/* The sanitizers do not see native code, so each array ends, or starts, at an unmapped page. */
static uint8_t *fenced_memory(int parameter) {
    static uint8_t *memory[VM_MAX_PARAMETERS];
    if (!memory[parameter]) {
        uint8_t *all =
            mmap(NULL, (size_t)3 * ARRAY_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        REQUIRE(all != MAP_FAILED);
        memory[parameter] = all + ARRAY_BYTES;
        REQUIRE(mprotect(memory[parameter], ARRAY_BYTES, PROT_READ | PROT_WRITE) == 0);
    }
    return memory[parameter];
}

static kernel_view make_array(int index, const kernel_parameter *parameter, uint64_t *choices) {
    static const int longest[] = {[1] = 200, 40, 12, 7, 5, 4};
    int64_t extent[KERNEL_MAX_RANK];
    size_t size = kernel_type_size(parameter->type), bytes = size;
    for (int d = 0; d < parameter->rank; d++) {
        extent[d] = longest[parameter->rank];
        extent[d] -= choose(choices, 4) ? 0 : choose(choices, longest[parameter->rank] + 1);
        bytes *= (size_t)extent[d];
    }
    uint8_t *data = fenced_memory(index) + (choose(choices, 4) ? ARRAY_BYTES - bytes : 0);
    memset(data, 0, bytes);
    for (size_t at = 0; at < bytes; at += size)
        data[at] = (uint8_t)(at / size % 7); /* small enough to serve as an index */
    return kernel_view_nd(parameter->type, data, parameter->rank, extent);
}

static int64_t host_function(void) {
    return 0;
}

/* A binding that is refused leaves the launch to be refused, which is a path like any other. */
static void bind_arguments(kernel_instance *kernel, uint64_t choices) {
    kernel_parameter parameter;
    for (int i = 0; kernel_get_parameter(kernel, i, &parameter); i++) {
        if (!parameter.rank) {
            int count = parameter.type == KERNEL_BOOL ? 2 : 10;
            kernel_bind_int(kernel, parameter.name, choose(&choices, count));
            continue;
        }
        kernel_view array = make_array(i, &parameter, &choices);
        if (parameter.local)
            kernel_bind_local(kernel, parameter.name, array.rank, array.extent);
        else
            kernel_bind_array(kernel, parameter.name, array);
    }
    const kernel_module *module = kernel->launch.module;
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (module->functions.at[i].role == VM_HOST)
            kernel_bind_function(kernel, module->functions.at[i].name,
                                 (kernel_host_function)host_function, KERNEL_ANY_THREAD);
}

/* ---- Launches ---- */

static bool stop_at_once(void *user, double done) {
    (void)user, (void)done;
    return false;
}

static void discard_line(void *user, const char *line) {
    (void)user, (void)line;
}

/* A unit may decline a kernel, but not because one of our passes went wrong. */
static void require_no_fault(void) {
    REQUIRE(!strstr(kernel_last_error()->message, "a fault in Kernelcast"));
}

static void launch(kernel_instance *kernel, const char *units, uint64_t choices) {
    static const kernel_range ranges[] = {
        {1, {1}, {0}, {0}},        {1, {5}, {-2}, {0}},
        {1, {64}, {0}, {32}},      {1, {40}, {0}, {0}},
        {2, {16, 4}, {0}, {8, 2}}, {2, {2, 2}, {0}, {0}},
        {2, {33, 3}, {0, 1}, {0}}, {3, {4, 3, 2}, {0}, {2, 3, 1}},
    };
    kernel_range range = ranges[choose(&choices, COUNT_OF(ranges))];
    bind_arguments(kernel, choices);
    REQUIRE(kernel_set_unit(kernel, units) == KERNEL_OK);
    if (kernel_execute(kernel, range) == KERNEL_ERROR_UNIT)
        require_no_fault();
}

static void exercise(kernel_instance *kernel, uint64_t *choices) {
    REQUIRE(kernel);
    kernel_set_poll(kernel, stop_at_once, NULL);
    kernel_set_print(kernel, discard_line, NULL);
    launch(kernel, "vm", *choices);
    if (!choose(choices, CHECK_ODDS))
        launch(kernel, "check", *choices);
    if (!choose(choices, OPENCL_ODDS)) {
        char *source = kernel_translate(kernel, KERNEL_FORM_OPENCL);
        if (!source)
            require_no_fault();
        free(source);
    }
    if (!choose(choices, JIT_ODDS))
        launch(kernel, "jit", *choices);
    kernel_free(kernel);
}

void fuzz_module(const uint8_t *data, size_t size) {
    kernel_module *module = kernel_module_parse(data, size, "fuzzed");
    if (!module) {
        REQUIRE(kernel_last_error()->status == KERNEL_ERROR_MODULE);
        return;
    }
    uint64_t choices = require_round_trips(module);
    int kernels = 0;
    while (kernel_module_kernel(module, kernels))
        kernels++;
    int first = kernels ? choose(&choices, kernels) : 0;
    for (int i = 0; i < kernels && i < MOST_KERNELS; i++)
        exercise(kernel_create(module, kernel_module_kernel(module, (first + i) % kernels)),
                 &choices);
    kernel_module_free(module);
}
