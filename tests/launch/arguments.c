/* Wrong use of the API is an error that names the cause, and nothing runs. */
#include "tests/launch/fixture.h"

#include <math.h>
#include <string.h>

#define EXPECT_REFUSED(status, part) EXPECT_ERROR(status, KERNEL_ERROR_ARGUMENT, part)
#define EXPECT_SAYS(part) EXPECT_CONTAINS(kernel_last_error()->message, part)

static const char scale_text[] = "function put(to: f32[], value: f32)\n"
                                 "    $to global_id 0 $value store\n"
                                 "end\n"
                                 "kernel scale(input: f32[], output: f32[], factor: f32)\n"
                                 "    $output  $input global_id 0 load $factor mul  call put\n"
                                 "end\n";

static float input[4] = {1, 2, 3, 4}, output[4];

static void bind_scale(kernel_instance *kernel) {
    bind_1d(kernel, "input", KERNEL_F32, input, COUNT(input));
    bind_1d(kernel, "output", KERNEL_F32, output, COUNT(output));
    EXPECT_OK(kernel_bind_float(kernel, "factor", 2));
}

static kernel_instance *make_scale(void) {
    kernel_instance *kernel = test_kernel(scale_text, unit_under_test());
    memset(output, 0, sizeof output);
    bind_scale(kernel);
    return kernel;
}

/* Nothing has run so far, and the kernel still works. */
static void finish_scale(kernel_instance *kernel) {
    EXPECT(output[0] == 0 && output[3] == 0);
    bind_scale(kernel);
    EXPECT_RUNS(kernel, kernel_range_1d(COUNT(output)));
    EXPECT(output[0] == 2 && output[3] == 8);
    kernel_free(kernel);
}

static void kernels_are_found_by_name(void) {
    static const char text[] = "function helper() end  kernel first() end  kernel second() end";
    kernel_module *module = kernel_module_parse(text, strlen(text), "two.kca");
    EXPECT(!kernel_create(module, "third"));
    EXPECT_SAYS("'third'");
    EXPECT_SAYS("second");
    EXPECT(!kernel_create(module, "helper"));
    EXPECT_SAYS("'helper'");
    EXPECT(!kernel_create(module, NULL));
    EXPECT_SAYS("first");
    kernel_module_free(module);

    EXPECT(!kernel_create(kernel_module_load("/missing/add.kca"), "add"));
    EXPECT_ERROR(kernel_last_error()->status, KERNEL_ERROR_FILE, "/missing/add.kca");
    kernel_free(NULL);
}

static void parameters_describe_themselves(void) {
    static const kernel_parameter expected[] = {{"input", KERNEL_F32, 1, true, false, false},
                                                {"output", KERNEL_F32, 1, false, true, false},
                                                {"factor", KERNEL_F32, 0, false, false, false}};
    kernel_instance *kernel = make_scale();
    kernel_parameter found;
    for (int i = 0; i < (int)COUNT(expected) && EXPECT(kernel_get_parameter(kernel, i, &found));
         i++) {
        EXPECT_TEXT(found.name, expected[i].name);
        EXPECT(found.type == expected[i].type && found.rank == expected[i].rank);
        EXPECT(found.read == expected[i].read && found.written == expected[i].written);
        EXPECT(found.local == expected[i].local);
    }
    EXPECT(!kernel_get_parameter(kernel, COUNT(expected), &found));
    EXPECT(!kernel_get_parameter(kernel, -1, &found));
    finish_scale(kernel);
}

static void missing_arguments(void) {
    kernel_instance *kernel = test_kernel(scale_text, unit_under_test());
    memset(output, 0, sizeof output);
    bind_1d(kernel, "output", KERNEL_F32, output, COUNT(output));
    EXPECT_REFUSED(kernel_execute(kernel, kernel_range_1d(4)), "'input'");
    bind_1d(kernel, "input", KERNEL_F32, input, COUNT(input));
    EXPECT_REFUSED(kernel_execute(kernel, kernel_range_1d(4)), "'factor'");
    EXPECT_REFUSED(kernel_execute(kernel, kernel_range_1d(0)), "'factor'");
    EXPECT_TEXT(kernel_get_report(kernel)->unit, "");
    finish_scale(kernel);
}

static void a_refused_argument_leaves_no_stale_one(void) {
    kernel_instance *kernel = make_scale();
    EXPECT_REFUSED(kernel_bind_int(kernel, "input", 3), "'input'");
    EXPECT_REFUSED(kernel_execute(kernel, kernel_range_1d(4)), "'input'");
    finish_scale(kernel);
}

static void wrong_names_and_types(void) {
    kernel_instance *kernel = make_scale();
    EXPECT_REFUSED(kernel_bind_float(kernel, "factor", 1e300), "1e+300 is out of its range");
    EXPECT_REFUSED(kernel_bind_float(kernel, "facter", 3), "'facter'");
    EXPECT_SAYS("factor");
    EXPECT_REFUSED(kernel_bind_float(kernel, "input", 3), "'input'");
    EXPECT_REFUSED(kernel_bind_int(kernel, "output", 3), "'output'");
    EXPECT_REFUSED(kernel_bind_array(kernel, "factor", kernel_view_1d(KERNEL_F32, input, 1)),
                   "'factor'");
    EXPECT_REFUSED(kernel_bind_array(kernel, "input", kernel_view_1d(KERNEL_I32, input, 4)),
                   "'input'");
    EXPECT_SAYS("i32");
    EXPECT_SAYS("f32");
    EXPECT_REFUSED(kernel_bind_array(kernel, "input", kernel_view_2d(KERNEL_F32, input, 2, 2)),
                   "'input'");
    finish_scale(kernel);
}

static void bad_views(void) {
    static const kernel_view views[] = {
        {NULL, KERNEL_F32, 1, {4}, {4}, false},
        {input, KERNEL_F32, 1, {-1}, {4}, false},
        {input, KERNEL_F32, 1, {INT64_MAX}, {4}, false},
        {input, KERNEL_F32, 1, {4}, {INT64_MAX}, false},
        {input, KERNEL_F32, 1, {4}, {INT64_MIN}, false},
        {input, KERNEL_F32, 0, {4}, {4}, false},
        {input, KERNEL_F32, -1, {4}, {4}, false},
        {input, KERNEL_F32, KERNEL_MAX_RANK + 1, {4}, {4}, false},
        {input, 0, 1, {4}, {4}, false},
        {input, KERNEL_BF16 + 1, 1, {4}, {4}, false},
    };
    kernel_instance *kernel = make_scale();
    for (size_t i = 0; i < COUNT(views); i++)
        EXPECT_REFUSED(kernel_bind_array(kernel, "input", views[i]), "'input'");
    finish_scale(kernel);
}

static void read_only_arrays(void) {
    kernel_instance *kernel = make_scale();
    kernel_view view = kernel_view_1d(KERNEL_F32, input, COUNT(input));
    view.read_only = true;
    EXPECT_OK(kernel_bind_array(kernel, "input", view));
    EXPECT_REFUSED(kernel_bind_array(kernel, "output", view), "read-only");
    EXPECT_SAYS("'output'");
    finish_scale(kernel);
}

static void a_write_through_a_chosen_reference_counts(void) {
    static const char text[] = "kernel either(a: f32[,], b: f32[], c: f32[], which: bool)\n"
                               "    var chosen: f32[]\n"
                               "    $a 0 pick 0  $b  $which select  set $chosen\n"
                               "    $chosen 0  $c 0 load  store\n"
                               "end\n";
    kernel_instance *kernel = test_kernel(text, unit_under_test());
    kernel_view view = {input, KERNEL_F32, 2, {2, 2}, {8, 4}, true};
    EXPECT_REFUSED(kernel_bind_array(kernel, "a", view), "read-only");
    view.rank = 1;
    EXPECT_REFUSED(kernel_bind_array(kernel, "b", view), "read-only");
    EXPECT_OK(kernel_bind_array(kernel, "c", view));
    kernel_free(kernel);
}

static void bad_ranges(void) {
    static const struct {
        kernel_range range;
        const char *cause;
    } rows[] = {
        {{.axes = 0}, "axes"},
        {{.axes = 4, .size = {1, 1, 1}}, "axes"},
        {{.axes = 1, .size = {-4}}, "-4"},
        {{.axes = 2, .size = {0, -7}}, "-7"},
        {{.axes = 1, .size = {4}, .offset = {INT64_MAX - 1}}, "offset"},
        {{.axes = 1, .size = {4}, .group = {-2}}, "group"},
        {{.axes = 2, .size = {INT64_C(1) << 32, INT64_C(1) << 32}}, "work-items"},
    };
    kernel_instance *kernel = make_scale();
    for (size_t i = 0; i < COUNT(rows); i++)
        EXPECT_REFUSED(kernel_execute(kernel, rows[i].range), rows[i].cause);
    EXPECT_REFUSED(kernel_execute_passes(kernel, kernel_range_1d(4), -1), "passes");
    finish_scale(kernel);
}

static void bad_unit_names(void) {
    static const char *const names[] = {
        "gpu",       "VM",        "opencl:", "opencl:x",
        "opencl:-1", "opencl:1x", "vm:0",    "opencl:99999999999999999999",
        "vmx"};
    kernel_instance *kernel = make_scale();
    for (size_t i = 0; i < COUNT(names); i++) {
        EXPECT_REFUSED(kernel_set_unit(kernel, names[i]), names[i]);
        EXPECT_SAYS("auto");
    }
    EXPECT_REFUSED(kernel_set_unit(kernel, "vm,cuda"), "cuda");
    EXPECT_REFUSED(kernel_set_unit(kernel, "vm,"), "unit");
    EXPECT_REFUSED(kernel_set_unit(kernel, ""), "unit");
    finish_scale(kernel);
}

static const char scalars_text[] =
    "kernel scalars(b: bool, s8: i8, s16: i16, s32: i32, s64: i64, n8: u8, n16: u16, n32: u32,"
    " n64: u64, single: f32, double: f64, out: i64[], reals: f64[])\n"
    "    $out 0 $b convert i64 store    $out 1 $s8 convert i64 store\n"
    "    $out 2 $s16 convert i64 store  $out 3 $s32 convert i64 store  $out 4 $s64 store\n"
    "    $out 5 $n8 convert i64 store   $out 6 $n16 convert i64 store\n"
    "    $out 7 $n32 convert i64 store  $out 8 $n64 convert i64 store\n"
    "    $reals 0 $single convert f64 store  $reals 1 $double store\n"
    "end\n";

static const struct {
    const char *name;
    int64_t least;
    uint64_t most;
} integers[] = {{"b", 0, 1},
                {"s8", INT8_MIN, INT8_MAX},
                {"s16", INT16_MIN, INT16_MAX},
                {"s32", INT32_MIN, INT32_MAX},
                {"s64", INT64_MIN, INT64_MAX},
                {"n8", 0, UINT8_MAX},
                {"n16", 0, UINT16_MAX},
                {"n32", 0, UINT32_MAX},
                {"n64", 0, UINT64_MAX}};

static void scalars_arrive_whole(void) {
    int64_t out[COUNT(integers)];
    double reals[2];
    kernel_instance *kernel = test_kernel(scalars_text, unit_under_test());
    bind_1d(kernel, "out", KERNEL_I64, out, COUNT(out));
    bind_1d(kernel, "reals", KERNEL_F64, reals, COUNT(reals));

    for (size_t i = 0; i < COUNT(integers); i++)
        EXPECT_OK(kernel_bind_int(kernel, integers[i].name, integers[i].least));
    EXPECT_OK(kernel_bind_float(kernel, "single", 0.1));
    EXPECT_OK(kernel_bind_float(kernel, "double", -INFINITY));
    EXPECT_RUNS(kernel, kernel_range_1d(1));
    for (size_t i = 0; i < COUNT(integers); i++)
        EXPECT_INT(out[i], integers[i].least);
    EXPECT(reals[0] == 0.1f && reals[1] == -INFINITY);

    for (size_t i = 0; i < COUNT(integers); i++)
        EXPECT_OK(kernel_bind_uint(kernel, integers[i].name, integers[i].most));
    EXPECT_OK(kernel_bind_int(kernel, "single", -3));
    EXPECT_OK(kernel_bind_uint(kernel, "double", UINT64_C(1) << 63));
    EXPECT_RUNS(kernel, kernel_range_1d(1));
    for (size_t i = 0; i < COUNT(integers); i++)
        EXPECT_INT(out[i], (int64_t)integers[i].most);
    EXPECT(reals[0] == -3 && reals[1] == 0x1p63);
    kernel_free(kernel);
}

static void scalars_that_do_not_fit(void) {
    kernel_instance *kernel = test_kernel(scalars_text, unit_under_test());
    for (size_t i = 0; i < COUNT(integers); i++) {
        const char *name = integers[i].name;
        if (integers[i].least > INT64_MIN)
            EXPECT_REFUSED(kernel_bind_int(kernel, name, integers[i].least - 1), name);
        if (integers[i].most < UINT64_MAX)
            EXPECT_REFUSED(kernel_bind_uint(kernel, name, integers[i].most + 1), name);
        EXPECT_REFUSED(kernel_bind_float(kernel, name, 1), name);
    }
    EXPECT_REFUSED(kernel_bind_int(kernel, "n8", 300), "300");
    EXPECT_SAYS("u8");
    kernel_free(kernel);
}

TEST_MAIN(TEST(kernels_are_found_by_name), TEST(parameters_describe_themselves),
          TEST(missing_arguments), TEST(a_refused_argument_leaves_no_stale_one),
          TEST(wrong_names_and_types), TEST(bad_views), TEST(read_only_arrays),
          TEST(a_write_through_a_chosen_reference_counts), TEST(bad_ranges), TEST(bad_unit_names),
          TEST(scalars_arrive_whole), TEST(scalars_that_do_not_fit))
