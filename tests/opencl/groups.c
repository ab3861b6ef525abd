/* What the emitter and the staging add to a kernel that cooperates, at sizes that Oclgrind can run.
 */
#include "tests/harness.h"

#include <string.h>

enum { GROUP = 37, GROUPS = 3, ITEMS = GROUP * GROUPS };

static const kernel_range line = {.axes = 1, .size = {ITEMS}, .group = {GROUP}};

static void bind(kernel_instance *kernel, const char *name, kernel_type type, void *data,
                 int64_t length) {
    EXPECT_OK(kernel_bind_array(kernel, name, kernel_view_1d(type, data, length)));
}

static void run(kernel_instance *kernel, kernel_range range) {
    EXPECT_OK(kernel_execute(kernel, range));
    EXPECT(ran_on(kernel, "opencl"));
}

static void some_items_vote_shuffle_and_scan(void) {
    kernel_instance *kernel =
        test_kernel("kernel k(votes: u32[], shuffled: f64[], sums: i64[])\n"
                    "    local_id 0 3 rem 0 eq  if  return  end\n"
                    "    $votes global_id 0  true ballot  store\n"
                    "    $shuffled global_id 0  local_id 0 convert f64 1 shuffle_down  store\n"
                    "    $sums global_id 0  local_id 0 group_scan add  store\n"
                    "end\n",
                    "opencl");
    uint32_t votes[ITEMS] = {0};
    double shuffled[ITEMS] = {0};
    int64_t sums[ITEMS] = {0};
    bind(kernel, "votes", KERNEL_U32, votes, ITEMS);
    bind(kernel, "shuffled", KERNEL_F64, shuffled, ITEMS);
    bind(kernel, "sums", KERNEL_I64, sums, ITEMS);
    run(kernel, line);
    for (int i = 0, sum = 0; i < ITEMS; i++) {
        int me = i % GROUP;
        sum = me == 0 ? 0 : me % 3 ? sum + me : sum;
        EXPECT_INT(votes[i], me % 3 == 0 ? 0 : me < 32 ? 0xb6db6db6 : 0xd);
        EXPECT(shuffled[i] == (me % 3 == 0 ? 0 : me + (me % 3 == 1 && me != 31)));
        EXPECT_INT(sums[i], me % 3 ? sum : 0);
    }
    kernel_free(kernel);
}

/* Each trip counts, so a compiler that runs part of the loop twice shows. */
static void a_sum_is_carried_across_barriers(void) {
    enum { TRIPS = 5 };
    kernel_instance *kernel = test_kernel("kernel k(sums: i64[], trips: i64)\n"
                                          "    local shared: i64[37]\n"
                                          "    var n: i64, sum: i64\n"
                                          "    loop\n"
                                          "        $n $trips ge  break_if\n"
                                          "        $shared local_id 0  global_id 0  store\n"
                                          "        barrier\n"
                                          "        $sum  $shared 36 load  add  set $sum\n"
                                          "        barrier\n"
                                          "        $n 1 add  set $n\n"
                                          "    end\n"
                                          "    $sums global_id 0  $sum  store\n"
                                          "end\n",
                                          "opencl");
    int64_t sums[ITEMS] = {0};
    bind(kernel, "sums", KERNEL_I64, sums, ITEMS);
    EXPECT_OK(kernel_bind_int(kernel, "trips", TRIPS));
    run(kernel, line);
    for (int64_t i = 0; i < ITEMS; i++)
        EXPECT_INT(sums[i], TRIPS * (i - i % GROUP + GROUP - 1));
    kernel_free(kernel);
}

static void a_trap_ends_the_loop_of_its_group(void) {
    kernel_instance *kernel = test_kernel("kernel k(culprit: i64, limit: i64[])\n"
                                          "    local done: bool[1]\n"
                                          "    $limit 0 load drop  barrier\n"
                                          "    loop\n"
                                          "        global_id 0 $culprit ne  assert \"guilty\"\n"
                                          "        local_id 0 5 eq  if  $done 0 true store  end\n"
                                          "        barrier\n"
                                          "        $done 0 load  break_if\n"
                                          "        barrier\n"
                                          "    end\n"
                                          "end\n",
                                          "opencl");
    int64_t limit = 0;
    bind(kernel, "limit", KERNEL_I64, &limit, 0);
    EXPECT_OK(kernel_bind_int(kernel, "culprit", GROUP + 5));
    EXPECT_ERROR(kernel_execute(kernel, line), KERNEL_ERROR_INDEX, "'limit'");
    bind(kernel, "limit", KERNEL_I64, &limit, 1);
    EXPECT_ERROR(kernel_execute_passes(kernel, line, 3), KERNEL_ERROR_ASSERT, "guilty");
    EXPECT_INT(kernel_last_error()->item[0], GROUP + 5);
    EXPECT_OK(kernel_bind_int(kernel, "culprit", -1));
    run(kernel, line);
    kernel_free(kernel);
}

static void groups_start_in_order_in_every_slice_and_pass(void) {
    enum { X = 5, Y = 3, Z = 7, PASSES = 3 };
    kernel_instance *kernel =
        test_kernel("kernel k(turn: i64[])\n"
                    "    var mine: i64\n"
                    "    pass_id num_groups 2 mul  group_id 2 add  num_groups 1 mul\n"
                    "    group_id 1 add  num_groups 0 mul  group_id 0 add  set $mine\n"
                    "    local_id 1 local_id 2 add 3 ne  if  return  end\n"
                    "    loop  $turn 0 atomic_load $mine eq  break_if  end\n"
                    "    $turn 0  $mine 1 add  atomic_store\n"
                    "end\n",
                    "opencl");
    int64_t turn = 0;
    bind(kernel, "turn", KERNEL_I64, &turn, 1);
    kernel_range range = {
        .axes = 3, .size = {X, INT64_C(2) * Y, INT64_C(3) * Z}, .group = {1, 2, 3}};
    EXPECT_OK(kernel_execute_passes(kernel, range, PASSES));
    EXPECT_INT(turn, (int64_t)X * Y * Z * PASSES);
    kernel_free(kernel);
}

static void narrow_atomics_stay_within_their_arrays(void) {
    kernel_instance *kernel =
        test_kernel("kernel k(bytes: u8[], least: i16[], seen: u8[])\n"
                    "    local near: u8[3]\n"
                    "    $near 2  $seen 0 atomic_load relaxed  atomic_add drop\n"
                    "    $least 0  40 global_id 0 sub convert i16  atomic_min drop\n"
                    "    barrier\n"
                    "    $bytes global_id 0 5 rem  $near 2 load  atomic_add drop\n"
                    "end\n",
                    "opencl");
    uint8_t bytes[6] = {[5] = 99}, seen = 2;
    int16_t least[2] = {0, 99};
    bind(kernel, "bytes", KERNEL_U8, bytes, 5);
    bind(kernel, "least", KERNEL_I16, least, 1);
    bind(kernel, "seen", KERNEL_U8, &seen, 1);
    run(kernel, line);
    for (int i = 0; i < 5; i++)
        EXPECT_INT(bytes[i], (uint8_t)((ITEMS + 4 - i) / 5 * 2 * GROUP));
    EXPECT(least[0] == 41 - ITEMS && least[1] == 99 && bytes[5] == 99);
    kernel_free(kernel);
}

static int32_t word_at(const char *bytes) {
    int32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static void atomics_are_aligned_or_declined(void) {
    kernel_instance *kernel = test_kernel("kernel k(bytes: u8[], words: i32[])\n"
                                          "    $words global_id 0  $bytes 0 load convert i32\n"
                                          "    atomic_add drop\n"
                                          "end\n",
                                          "opencl");
    _Alignas(int32_t) char memory[16] = {3};
    bind(kernel, "bytes", KERNEL_U8, memory, sizeof memory);
    kernel_view words = kernel_view_1d(KERNEL_I32, memory + 5, ITEMS);
    words.stride[0] = 0;
    EXPECT_OK(kernel_bind_array(kernel, "words", words));
    run(kernel, line);
    EXPECT_INT(word_at(memory + 5), (int64_t)3 * ITEMS);

    words.extent[0] = 2;
    words.stride[0] = 5;
    EXPECT_OK(kernel_bind_array(kernel, "words", words));
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(2)), KERNEL_ERROR_UNIT,
                 "need aligned elements");
    bind(kernel, "bytes", KERNEL_U8, memory, 1); /* so that the words can be packed */
    run(kernel, kernel_range_1d(2));
    EXPECT(word_at(memory + 5) == 3 * ITEMS + 3 && word_at(memory + 10) == 3);
    kernel_free(kernel);
}

static void arrays_are_chosen_in_every_space(void) {
    kernel_instance *kernel = test_kernel(
        "kernel k(out: f32[], sized: local f32[])\n"
        "    local fixed: f32[1]\n"
        "    private a: f32[2]\n"
        "    private b: f32[3]\n"
        "    constant steps: f32[2] = 0.5 4.0\n"
        "    var odd: i64\n"
        "    local_id 0 1 and  set $odd\n"
        "    $a $b $odd 0 eq select  1  $steps $odd load  store\n"
        "    $fixed $sized $odd 0 eq select  0  $a 1 load $b 1 load add\n"
        "    atomic_add acq_rel drop\n"
        "    barrier\n"
        "    $out global_id 0  $fixed 0 load  $sized 0 load sub  $sized 4 load add  store\n"
        "end\n",
        "opencl");
    float out[ITEMS] = {0};
    bind(kernel, "out", KERNEL_F32, out, ITEMS);
    EXPECT_OK(kernel_bind_local(kernel, "sized", 1, (int64_t[]){5}));
    run(kernel, line);
    for (int i = 0; i < ITEMS; i++)
        EXPECT(out[i] == 19 * 0.5F - 18 * 4);
    EXPECT_OK(kernel_bind_local(kernel, "sized", 1, (int64_t[]){0}));
    EXPECT_ERROR(kernel_execute(kernel, line), KERNEL_ERROR_INDEX, "'sized'");
    kernel_free(kernel);
}

static void count_line(void *lines, const char *text) {
    *(int *)lines += strncmp(text, "7 7 ", 4) == 0;
}

static void lines_overflow_between_barriers(void) {
    enum { TRIPS = 70 }; /* of 9 words for each item */
    kernel_instance *kernel =
        test_kernel("kernel k()\n"
                    "    var n: i64\n"
                    "    loop\n"
                    "        7 7 7 7 7 7 7 $n print \"{} {} {} {} {} {} {} {}\"\n"
                    "        barrier\n"
                    "        $n 1 add  dup set $n  70 eq  break_if\n"
                    "    end\n"
                    "end\n",
                    "opencl");
    int lines = 0;
    kernel_set_print(kernel, count_line, &lines);
    run(kernel, line);
    EXPECT_INT(lines, (int64_t)TRIPS * ITEMS);
    kernel_free(kernel);
}

TEST_MAIN(TEST(some_items_vote_shuffle_and_scan), TEST(a_sum_is_carried_across_barriers),
          TEST(a_trap_ends_the_loop_of_its_group),
          TEST(groups_start_in_order_in_every_slice_and_pass),
          TEST(narrow_atomics_stay_within_their_arrays), TEST(atomics_are_aligned_or_declined),
          TEST(arrays_are_chosen_in_every_space), TEST(lines_overflow_between_barriers))
