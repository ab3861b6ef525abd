/* Fails each allocation in turn, through the linker's --wrap. Every path must end in a clean error.
 */
#include "kernelcast_builder.h"
#include "tests/forms/common.h"

static int countdown; /* the allocation that brings it to zero fails */

static bool fails(void) {
    if (countdown == 0)
        return false;
    return --countdown == 0;
}

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *failing_malloc(size_t size) __asm__("__wrap_malloc");
void *failing_calloc(size_t count, size_t size) __asm__("__wrap_calloc");

void *failing_malloc(size_t size) {
    return fails() ? NULL : real_malloc(size);
}

void *failing_calloc(size_t count, size_t size) {
    return fails() ? NULL : real_calloc(count, size);
}

/* Whether the module was made and passed through both forms. It frees the module. */
static bool pass_through_both_forms(kernel_module *built) {
    char *text = built ? kernel_module_text(built, true) : NULL;
    kernel_module *assembled = text ? parse(text) : NULL;
    size_t size;
    void *binary = assembled ? kernel_module_binary(assembled, &size) : NULL;
    kernel_module *decoded = binary ? kernel_module_parse(binary, size, "t.kcb") : NULL;
    bool worked = decoded;
    kernel_module_free(built);
    kernel_module_free(assembled);
    kernel_module_free(decoded);
    free(text);
    free(binary);
    return worked;
}

/* Loops with two entries. Their number shifts which allocation finds an arena's block full. */
static kernel_module *build(int loops) {
    kernel_builder *b = kernel_builder_create("t");
    kernel_function k = kernel_declare_kernel(b, "k", false);
    kernel_begin_body(b, k);
    for (int i = 0; i < loops; i++) {
        kernel_variable x = kernel_add_variable(b, k, NULL, KERNEL_BOOL, 0);
        kernel_label top = kernel_add_label(b), middle = kernel_add_label(b);
        kernel_emit_get(b, x);
        kernel_emit_jump_if(b, middle);
        kernel_emit_label(b, top);
        kernel_emit_string(b, KERNEL_OP_PRINT, "top");
        kernel_emit_label(b, middle);
        kernel_emit_call(b, k);
        kernel_emit_get(b, x);
        kernel_emit_jump_if(b, top);
    }
    kernel_end_body(b);
    return kernel_builder_finish(b);
}

static void every_failed_allocation_is_reported(void) {
    for (int loops = 1; loops <= 60; loops++) {
        bool worked = false;
        for (int failing = 1; !worked && failing < 1000; failing++) {
            countdown = failing;
            worked = pass_through_both_forms(build(loops));
            EXPECT_INT(worked, countdown > 0);
            if (!worked)
                EXPECT_ERROR(kernel_last_error()->status, KERNEL_ERROR_MEMORY, "out of memory");
        }
        EXPECT(worked);
    }
}

TEST_MAIN(TEST(every_failed_allocation_is_reported))
