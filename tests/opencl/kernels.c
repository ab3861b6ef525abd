/* Kernels that take the emitter and the slicer down their rarer paths. */
#include "tests/harness.h"

#include <stdlib.h>
#include <string.h>

static void bind_i64(kernel_instance *kernel, const char *name, int64_t *data, int64_t length) {
    EXPECT_OK(kernel_bind_array(kernel, name, kernel_view_1d(KERNEL_I64, data, length)));
}

static void run(kernel_instance *kernel, kernel_range range) {
    EXPECT_OK(kernel_execute(kernel, range));
    EXPECT(ran_on(kernel, "opencl"));
}

/* The kernel whose text `write` gives. */
static kernel_instance *generated_kernel(void (*write)(FILE *out, int size), int size) {
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    write(out, size);
    fclose(out);
    kernel_instance *kernel = test_kernel(text, "opencl");
    free(text);
    return kernel;
}

static void keep_line(void *kept, const char *line) {
    snprintf(kept, 64, "%s", line);
}

static void names_and_strings_stay_out_of_the_source(void) {
    kernel_instance *kernel = test_kernel(
        "source \"*/ EVIL\"\n"
        "kernel EVIL(global: i64[], CHECK: i64, \xc3\xa9VIL: i64, x: i64, __LINE__: i64)\n"
        "    var EVIL: i64\n"
        "    $CHECK $\xc3\xa9VIL add $x add $__LINE__ add set $EVIL\n"
        "    $EVIL print \"\\\"); EVIL %n {}\"\n"
        "    $EVIL 0 gt assert \"\\n#error EVIL\"\n"
        "    $global 0 $EVIL store\n"
        "end\n",
        "opencl");
    char *source = kernel_translate(kernel, KERNEL_FORM_OPENCL);
    EXPECT_CONTAINS(source, "p0_global");
    EXPECT(source && !strstr(source, "VIL") && !strchr(source, '\xc3'));
    free(source);

    int64_t out = 0;
    char line[64] = "";
    kernel_set_print(kernel, keep_line, line);
    bind_i64(kernel, "global", &out, 1);
    static const char *const scalars[] = {"CHECK", "\xc3\xa9VIL", "x", "__LINE__"};
    for (int i = 0; i < 4; i++)
        EXPECT_OK(kernel_bind_int(kernel, scalars[i], 1 << i));
    run(kernel, kernel_range_1d(1));
    EXPECT_INT(out, 15);
    EXPECT_TEXT(line, "\"); EVIL %n 15");
    kernel_free(kernel);
}

static void a_loop_rotates_its_variables(void) {
    kernel_instance *kernel =
        test_kernel("kernel k(out: i64[])\n"
                    "    var a: i64, b: i64, c: i64, n: i64\n"
                    "    1 set $b  2 set $c\n"
                    "    loop\n"
                    "        $n global_id 0 ge break_if\n"
                    "        $b $c $a set $c set $b set $a\n"
                    "        $n 1 add set $n\n"
                    "    end\n"
                    "    $out global_id 0 $a 100 mul $b 10 mul add $c add store\n"
                    "end\n",
                    "opencl");
    int64_t out[4] = {0};
    bind_i64(kernel, "out", out, 4);
    run(kernel, kernel_range_1d(4));
    EXPECT(out[0] == 12 && out[1] == 120 && out[2] == 201 && out[3] == 12);
    kernel_free(kernel);
}

static void write_chain(FILE *out, int length) {
    fputs("kernel k(out: i64[])\n", out);
    for (int i = 0; i < length; i++)
        fprintf(out, "global_id 0 %d eq if $out global_id 0 %d store else\n", i, i * i);
    for (int i = 0; i <= length; i++)
        fputs("end\n", out);
}

static void ifs_nest_deeper_than_brackets_may(void) {
    enum { LENGTH = 300 };
    int64_t out[LENGTH + 1] = {[LENGTH] = -1};
    kernel_instance *kernel = generated_kernel(write_chain, LENGTH);
    bind_i64(kernel, "out", out, LENGTH + 1);
    run(kernel, kernel_range_1d(LENGTH + 1));
    for (int64_t i = 0; i <= LENGTH; i++)
        EXPECT_INT(out[i], i < LENGTH ? i * i : -1);
    kernel_free(kernel);
}

static void write_loops(FILE *out, int depth) {
    fputs("kernel k(out: i64[])\n", out);
    for (int i = 0; i < depth; i++)
        fputs("loop $out 0 load 0 gt break_if\n", out);
    fputs("$out 0 1 store\n", out);
    for (int i = 0; i <= depth; i++)
        fputs("end\n", out);
}

static void loops_that_nest_too_deep_are_declined(void) {
    int64_t out = 0;
    kernel_instance *kernel = generated_kernel(write_loops, 300);
    bind_i64(kernel, "out", &out, 1);
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(1)), KERNEL_ERROR_UNIT, "loops nest");
    kernel_free(kernel);
}

static void write_sum(FILE *out, int count) {
    fputs("kernel k(out: i64[]", out);
    for (int i = 0; i < count; i++)
        fprintf(out, ", s%d: i64", i);
    fputs(")\n$out 0 pass_id\n", out);
    for (int i = 0; i < count; i++)
        fprintf(out, "$s%d %d mul add\n", i, i + 1);
    fputs("store end\n", out);
}

static void more_words_than_a_device_takes_as_arguments(void) {
    enum { COUNT = 254 };
    int64_t out = 0;
    kernel_instance *kernel = generated_kernel(write_sum, COUNT);
    bind_i64(kernel, "out", &out, 1);
    for (int i = 0; i < COUNT; i++) {
        char name[16];
        snprintf(name, sizeof name, "s%d", i);
        EXPECT_OK(kernel_bind_int(kernel, name, i + 1));
    }
    EXPECT_OK(kernel_execute_passes(kernel, kernel_range_1d(1), 3));
    EXPECT_INT(out, 2 + COUNT * (COUNT + 1) * (2 * COUNT + 1) / 6);
    kernel_free(kernel);
}

static void an_array_is_chosen_at_run_time(void) {
    kernel_instance *kernel = test_kernel("kernel k(even: i64[], scale: i64, odd: i64[])\n"
                                          "    $even $odd global_id 0 1 and 0 eq select\n"
                                          "    global_id 0 2 div  global_id 0 $scale mul  store\n"
                                          "end\n",
                                          "opencl");
    int64_t even[3] = {0}, odd[2] = {0};
    bind_i64(kernel, "even", even, 3);
    bind_i64(kernel, "odd", odd, 2);
    EXPECT_OK(kernel_bind_int(kernel, "scale", 10));
    run(kernel, kernel_range_1d(5));
    EXPECT(even[1] == 20 && even[2] == 40 && odd[0] == 10 && odd[1] == 30);
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(6)), KERNEL_ERROR_INDEX, "'odd'");
    kernel_free(kernel);
}

static void count_line(void *counts, const char *line) {
    ((int *)counts)[strtol(line, NULL, 10)]++;
}

static void a_trap_stops_later_passes(void) {
    enum { PASSES = 200, FAILING = 101 };
    kernel_instance *kernel = test_kernel("kernel k()\n"
                                          "    pass_id print \"{}\"\n"
                                          "    pass_id 101 lt assert \"late\"\n"
                                          "end\n",
                                          "opencl");
    int counts[PASSES] = {0};
    kernel_set_print(kernel, count_line, counts);
    EXPECT_ERROR(kernel_execute_passes(kernel, kernel_range_1d(1), PASSES), KERNEL_ERROR_ASSERT,
                 "late");
    EXPECT_INT(kernel_last_error()->pass, FAILING);
    for (int pass = 0; pass < PASSES; pass++)
        EXPECT_INT(counts[pass], pass <= FAILING);
    kernel_free(kernel);
}

static void write_printer(FILE *out, int values) {
    fputs("kernel k(runs: i64[])\n$runs global_id 0 $runs global_id 0 load 1 add store\n", out);
    for (int i = 0; i < values; i++)
        fputs("global_id 0 ", out);
    fputs("print \"", out);
    for (int i = 0; i < values; i++)
        fputs("{} ", out);
    fputs("\" end\n", out);
}

static void lines_that_overflow_are_printed_once(void) {
    enum { ITEMS = 2003 }; /* of 33 words each */
    static int counts[ITEMS];
    static int64_t runs[ITEMS];
    kernel_instance *kernel = generated_kernel(write_printer, 32);
    kernel_set_print(kernel, count_line, counts);
    bind_i64(kernel, "runs", runs, ITEMS);
    run(kernel, kernel_range_1d(ITEMS));
    int right = 0;
    for (int i = 0; i < ITEMS; i++)
        right += counts[i] == 1 && runs[i] == 1;
    EXPECT_INT(right, ITEMS);
    kernel_free(kernel);
}

static void slices_cover_each_item_once(void) {
    static const int64_t shapes[][KERNEL_MAX_AXES] = {{10007, 1, 1}, {1, 10007, 1}, {1, 1, 10007},
                                                      {131, 67, 1},  {37, 17, 13},  {3, 4, 997}};
    kernel_instance *kernel = test_kernel("kernel k(a: u8[,,])\n"
                                          "    var x: i64, y: i64, z: i64\n"
                                          "    global_id 0 5 add set $x\n"
                                          "    global_id 1 0x7000000000 sub set $y\n"
                                          "    global_id 2 set $z\n"
                                          "    $a $x $y $z $a $x $y $z load 1u8 add store\n"
                                          "end\n",
                                          "opencl");
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        const int64_t *size = shapes[i];
        uint8_t a[12000] = {0};
        kernel_range range = kernel_range_3d(size[0], size[1], size[2]);
        range.offset[0] = -5;
        range.offset[1] = 0x7000000000;
        EXPECT_OK(kernel_bind_array(kernel, "a", kernel_view_nd(KERNEL_U8, a, 3, size)));
        EXPECT_OK(kernel_execute_passes(kernel, range, 2));
        EXPECT_INT((int64_t)strspn((char *)a, "\2"), size[0] * size[1] * size[2]);
    }
    kernel_free(kernel);
}

TEST_MAIN(TEST(names_and_strings_stay_out_of_the_source), TEST(a_loop_rotates_its_variables),
          TEST(ifs_nest_deeper_than_brackets_may), TEST(loops_that_nest_too_deep_are_declined),
          TEST(more_words_than_a_device_takes_as_arguments), TEST(an_array_is_chosen_at_run_time),
          TEST(a_trap_stops_later_passes), TEST(lines_that_overflow_are_printed_once),
          TEST(slices_cover_each_item_once))
