/* Each limit of docs/limits.md on a module or a launch, at it and far past it. */
#include "tests/harness.h"
#include "vm/forms/builder.h"

#include <stdio.h>
#include <stdlib.h>

/* A module with one kernel, whose body is open. */
typedef struct draft {
    kernel_builder *b;
    kernel_function kernel;
} draft;

static const char *numbered(const char *stem, int number) {
    static char name[32];
    snprintf(name, sizeof name, "%s%d", stem, number);
    return name;
}

static char *letters(int count) {
    char *text = calloc((size_t)count + 1, 1);
    return text ? memset(text, 'x', (size_t)count) : NULL;
}

static void repeat(draft d, kernel_op op, int count) {
    while (count-- > 0)
        kernel_emit(d.b, op);
}

/* The parts in turn, every second one `count` times over, with % for its number and & for the next.
 * The list ends with NULL, and the text is for free(). */
static char *expand(int count, const char *const *parts) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (int part = 0; parts[part]; part++)
        for (int i = 0; i < (part % 2 ? count : 1); i++)
            for (const char *c = parts[part]; *c; c++)
                *c == '%' || *c == '&' ? fprintf(out, "%d", i + (*c == '&')) : fputc(*c, out);
    fclose(out);
    return text;
}

#define EXPAND(count, ...) expand(count, (const char *const[]){__VA_ARGS__, NULL})

/* ---- Modules with so many of something ---- */

static void functions(draft d, int count) {
    for (int i = 1; i < count; i++)
        kernel_declare_host(d.b, numbered("f", i));
}

static void variables(draft d, int count) {
    for (int i = 0; i < count; i++)
        kernel_add_variable(d.b, d.kernel, NULL, KERNEL_F32, 0);
}

static void parameters(draft d, int count) {
    for (int i = 0; i < count; i++)
        kernel_add_parameter(d.b, d.kernel, NULL, KERNEL_F32, KERNEL_MAX_RANK);
}

static void stacked(draft d, int count) {
    for (int i = 0; i < count; i++)
        kernel_emit_int(d.b, KERNEL_I64, i);
    repeat(d, KERNEL_OP_DROP, count);
}

static void results(draft d, int count) {
    kernel_function f = kernel_declare_function(d.b, "f");
    kernel_end_body(d.b);
    kernel_begin_body(d.b, f);
    for (int i = 0; i < count; i++) {
        kernel_add_result(d.b, f, KERNEL_I64, 0);
        kernel_emit_int(d.b, KERNEL_I64, i);
    }
}

static void regions(draft d, int count) {
    for (int i = 0; i < count; i++)
        kernel_emit_region(d.b, KERNEL_OP_BLOCK);
    repeat(d, KERNEL_OP_END, count);
}

static void local_bytes(draft d, int count) {
    kernel_add_array(d.b, d.kernel, "t", KERNEL_LOCAL, KERNEL_U8, 1, &(int64_t){count});
}

static void private_bytes(draft d, int count) {
    kernel_add_array(d.b, d.kernel, "t", KERNEL_PRIVATE, KERNEL_U8, 1, &(int64_t){count});
}

static void name_bytes(draft d, int count) {
    char *name = letters(count);
    kernel_add_variable(d.b, d.kernel, name, KERNEL_F32, 0);
    free(name);
}

static void string_bytes(draft d, int count) {
    char *string = letters(count);
    kernel_emit_string(d.b, KERNEL_OP_PRINT, string);
    free(string);
}

static void printed(draft d, int count) {
    char *format = letters(2 * count);
    for (char *c = format; c && *c; c += 2) {
        c[0] = '{', c[1] = '}';
        kernel_emit_int(d.b, KERNEL_I64, 0);
    }
    kernel_emit_string(d.b, KERNEL_OP_PRINT, format);
    free(format);
}

/* ---- The three ways to a module ---- */

typedef struct limit {
    void (*write)(draft d, int count);
    int most, far;
    const char *refusal;
} limit;

static kernel_builder *write_module(const limit *row, int count) {
    draft d = {.b = kernel_builder_create("limits")};
    d.kernel = kernel_declare_kernel(d.b, "k", false);
    kernel_begin_body(d.b, d.kernel);
    row->write(d, count);
    kernel_end_body(d.b);
    return d.b;
}

/* With a NULL refusal, it expects a module. */
static void expect_outcome(kernel_module *module, const char *refusal) {
    kernel_status status = module ? KERNEL_OK : kernel_last_error()->status;
    EXPECT_ERROR(status, refusal ? KERNEL_ERROR_MODULE : KERNEL_OK, refusal ? refusal : "");
    kernel_module_free(module);
}

/* The builder's module can be written out in both forms even once it has been refused, except that
 * the disassembler relies on the limit on nesting. */
static void try_every_form(const limit *row, int count) {
    const char *refusal = count > row->most ? row->refusal : NULL;
    kernel_builder *builder = write_module(row, count);
    kernel_module *module = vm_module_retain(builder->module);
    expect_outcome(kernel_builder_finish(builder), refusal);
    size_t size;
    void *binary = kernel_module_binary(module, &size);
    char *text = row->write == regions ? EXPAND(count, "kernel k()", " block", "", " end", " end")
                                       : kernel_module_text(module, false);
    kernel_module_free(module);
    expect_outcome(kernel_module_parse(binary, size, "limits.kcb"), refusal);
    expect_outcome(kernel_module_parse(text, strlen(text), "limits.kca"), refusal);
    free(binary);
    free(text);
}

static void each_form_has_the_same_limits(void) {
    static const limit limits[] = {
        {functions, 65536, 200000, "functions; the limit is 65536"},
        {variables, 65536, 200000, "variables; the limit is 65536"},
        {parameters, 255, 100000, "parameters; the limit is 255"},
        {results, 255, 100000, "results; the limit is 255"},
        {stacked, 1024, 100000, "the limit of 1024 values"},
        {regions, 1024, 100000, "nest past the limit of 1024"},
        {local_bytes, 1 << 20, INT32_MAX, "past the limit of 1048576 bytes"},
        {private_bytes, 1 << 16, INT32_MAX, "past the limit of 65536 bytes"},
        {name_bytes, 127, 1000000, "the limit is 127"},
        {string_bytes, 4096, 1000000, "the limit of 4096 bytes"},
        {printed, 32, 1000, "the limit is 32"},
    };
    for (const limit *row = limits; row < limits + COUNT_OF(limits); row++) {
        try_every_form(row, row->most);
        try_every_form(row, row->most + 1);
        try_every_form(row, row->far);
    }
}

/* ---- Sizes that are claimed, or that have no end ---- */

static void an_endless_file_is_refused(void) {
    expect_outcome(kernel_module_load("/dev/zero"), "a module is at most 64 MiB");
}

static void vast_constants_and_tiles_take_no_memory(void) {
    static const char *const texts[][2] = {
        {"kernel k() constant c: f64[4000000000, 4000000000] = 1 end", "elements, but has 1"},
        {"kernel k() var t: f64<1024,2048> end", "limit of 1048576 elements"},
        {"kernel k() iota <1048576,1048576> drop end", "limit of 1048576 elements"},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        expect_outcome(kernel_module_parse(texts[i][0], strlen(texts[i][0]), NULL), texts[i][1]);
}

static void constant_elements(draft d, int count) {
    kernel_view same = {&(double){1}, KERNEL_F64, 1, {count}, {0}, true};
    kernel_add_constant(d.b, d.kernel, "c", same);
}

static void tile_elements(draft d, int count) {
    kernel_emit_shape(d.b, KERNEL_OP_IOTA, (kernel_shape){2, {count, count}});
    kernel_emit(d.b, KERNEL_OP_DROP);
}

static void nor_do_they_in_the_builder(void) {
    expect_outcome(
        kernel_builder_finish(write_module(&(limit){.write = constant_elements}, INT32_MAX)),
        "past the limit of 67108864 bytes");
    expect_outcome(kernel_builder_finish(write_module(&(limit){.write = tile_elements}, 1 << 20)),
                   "limit of 1048576 elements");
}

/* ---- Launches ---- */

static void expect_launch(const char *text, kernel_range range, kernel_status status,
                          const char *refusal) {
    kernel_instance *kernel = test_kernel(text, "vm");
    EXPECT_ERROR(kernel_execute(kernel, range), status, refusal);
    kernel_free(kernel);
}

static void ranges_groups_and_calls(void) {
    const char *grouped = "kernel k() barrier end";
    expect_launch(grouped, kernel_range_2d(INT64_C(1) << 32, INT64_C(1) << 31),
                  KERNEL_ERROR_ARGUMENT, "2^62");
    expect_launch(grouped, (kernel_range){1, {2}, {INT64_C(1) << 62}, {0}}, KERNEL_ERROR_ARGUMENT,
                  "2^62");
    expect_launch(grouped, (kernel_range){1, {1 << 30}, {0}, {1 << 30}}, KERNEL_ERROR_ARGUMENT,
                  "1024");
    expect_launch("function f() call f end kernel k() call f end", kernel_range_1d(1 << 30),
                  KERNEL_ERROR_DEPTH, "past the limit of 1000");
}

/* It frees the text. */
static kernel_instance *kernel_of(char *text) {
    kernel_instance *kernel = test_kernel(text, "vm");
    free(text);
    return kernel;
}

static void expect_no_lowering(char *text, const char *refusal) {
    kernel_instance *kernel = kernel_of(text);
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(1)), KERNEL_ERROR_UNIT, refusal);
    kernel_free(kernel);
}

static void kernels_with_tiles(void) {
    expect_no_lowering(EXPAND(300, "kernel k() iota <2> drop", " block", "", " end", " end"),
                       "nest more than 256 deep");
    expect_no_lowering(EXPAND(300, "kernel k()", " iota <2> scan add 0", " iota <2>", " add",
                              " reduce add 0 reshape <> print \"{}\" end"),
                       "holds at once are more than 255");
    expect_no_lowering(EXPAND(20000, "kernel k() iota <2> drop", " var v%: i64 block end", " end"),
                       "operations and branches are too many");
}

/* The interpreter still runs these. */
static void expect_no_translation(char *text) {
    kernel_instance *kernel = kernel_of(text);
    EXPECT(!kernel_translate(kernel, KERNEL_FORM_OPENCL));
    EXPECT_ERROR(kernel_last_error()->status, KERNEL_ERROR_UNIT, "too large");
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(1)));
    kernel_free(kernel);
}

static void kernels_that_grow_as_they_are_translated(void) {
    expect_no_translation(EXPAND(60, "kernel k() pass_id 1 eq if call f0 end end",
                                 " function f%() call f& call f& end",
                                 " function f60() print \"\" end"));
    expect_no_translation(EXPAND(10000, "kernel k() block",
                                 " var v%: i64 pass_id set $v%  pass_id & eq break_if @0",
                                 " end end"));
}

static void calls_are_inlined_256_deep(void) {
    kernel_instance *kernel = kernel_of(EXPAND(
        255, "kernel k() call f0 end", " function f%() call f& end", " function f255() end"));
    char *text = kernel_translate(kernel, KERNEL_FORM_OPENCL);
    EXPECT(text);
    free(text);
    kernel_free(kernel);
    expect_no_translation(EXPAND(256, "kernel k() call f0 end", " function f%() call f& end",
                                 " function f256() end"));
}

TEST_MAIN(TEST(calls_are_inlined_256_deep), TEST(each_form_has_the_same_limits),
          TEST(an_endless_file_is_refused), TEST(vast_constants_and_tiles_take_no_memory),
          TEST(nor_do_they_in_the_builder), TEST(ranges_groups_and_calls), TEST(kernels_with_tiles),
          TEST(kernels_that_grow_as_they_are_translated))
