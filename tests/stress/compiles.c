/* Each allocation fails in turn while every launch case is loaded, translated and compiled. */
#include "tests/launch/fixture.h"
#include "tests/stress/hardship.h"

#include <glob.h>
#include <stdlib.h>

enum { EXTENT = 64 };

/* Gives the status of the attempt in which nothing was refused, or of the first to succeed. */
static kernel_status refuse_each(kernel_status (*attempt)(void *subject), void *subject) {
    for (int64_t nth = 1;; nth++) {
        hardship_begin("allocation", nth);
        kernel_status status = attempt(subject);
        if (!hardship_end() || !status)
            return status;
        if (!EXPECT_ERROR(status, KERNEL_ERROR_MEMORY, "memory"))
            return status;
    }
}

static kernel_status load(void *path) {
    kernel_module *module = kernel_module_load(path);
    char *text = module ? kernel_module_text(module, true) : NULL;
    kernel_status status = text ? KERNEL_OK : kernel_last_error()->status;
    free(text);
    kernel_module_free(module);
    return status;
}

static kernel_status translate(void *kernel) {
    char *text = kernel_translate(kernel, KERNEL_FORM_OPENCL);
    kernel_status status = text ? KERNEL_OK : kernel_last_error()->status;
    free(text);
    return status;
}

/* With no passes, nothing runs, and so any arguments will do. */
static kernel_status compile(void *kernel) {
    return kernel_execute_passes(kernel, kernel_range_1d(EXTENT), 0);
}

static void bind_anything(kernel_instance *kernel) {
    static int64_t memory[EXTENT];
    kernel_parameter p;
    for (int i = 0; kernel_get_parameter(kernel, i, &p); i++) {
        int64_t extent[KERNEL_MAX_RANK];
        for (int d = 0; d < p.rank; d++)
            extent[d] = d == p.rank - 1 ? EXTENT : 1;
        EXPECT_OK(!p.rank   ? kernel_bind_int(kernel, p.name, 1)
                  : p.local ? kernel_bind_local(kernel, p.name, p.rank, extent)
                            : kernel_bind_array(kernel, p.name,
                                                kernel_view_nd(p.type, memory, p.rank, extent)));
    }
}

/* A unit may decline a kernel, as the cases say; most must get through. */
static void every_case(void) {
    glob_t paths;
    REQUIRE(glob(SOURCE_FOLDER "/../launch/cases/*.kca", 0, NULL, &paths) == 0);
    int kernels = 0, translated = 0, compiled = 0;
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        EXPECT_OK(refuse_each(load, paths.gl_pathv[i]));
        kernel_module *module = kernel_module_load(paths.gl_pathv[i]);
        for (int k = 0; kernel_module_kernel(module, k); k++, kernels++) {
            kernel_instance *kernel = kernel_create(module, kernel_module_kernel(module, k));
            EXPECT_OK(kernel_set_unit(kernel, "jit"));
            bind_anything(kernel);
            translated += !refuse_each(translate, kernel);
            compiled +=
                !refuse_each(compile, kernel) && kernel_get_report(kernel)->compile_time > 0;
            kernel_free(kernel);
        }
        kernel_module_free(module);
    }
    globfree(&paths);
    printf("of %d kernels, %d were translated and %d compiled; ", kernels, translated, compiled);
    EXPECT(2 * translated > kernels && 2 * compiled > kernels);
}

TEST_MAIN(TEST(every_case))
