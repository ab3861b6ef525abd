/* Groups of every shape as batches, with sizes on both sides of each width of mask. */
#include "tests/harness.h"

enum { GROUPS = 2, MOST_ITEMS = GROUPS * GROUPS * 1024, OFFSET = -7 };
enum { PLACE, MIRRORED, RANK, COUNT, BALLOT, NEIGHBOUR, ROWS };

static const char source[] =
    "kernel k(out: i64[,])\n"
    "  local ring: i64[1024]\n"
    "  private own: i64[3]\n"
    "  var me: i64, items: i64, i: i64\n"
    "  local_id 2 group_size 1 mul local_id 1 add group_size 0 mul local_id 0 add  set $me\n"
    "  group_size 0 group_size 1 mul group_size 2 mul  set $items\n"
    "  group_id 2 2 mul group_id 0 add  $items mul $me add  set $i\n"
    "  $out 0 $i  global_id 2 2048 mul global_id 1 add 2048 mul global_id 0 add  store\n"
    "  $own $me 3 rem  $own $me 3 rem load $i add  store\n"
    "  $ring $me  $ring $me load  $own $me 3 rem load  add  store\n"
    "  barrier\n"
    "  $out 1 $i  $ring $items 1 sub $me sub load  store\n"
    "  $me 3 rem 1 eq  if  return  end\n"
    "  $out 2 $i group_rank store\n"
    "  $out 3 $i group_count store\n"
    "  $out 4 $i  lane_id 2 rem 0 eq ballot convert i64  store\n"
    "  $out 5 $i  $me 1 shuffle_down  store\n"
    "end";

static int64_t out[ROWS][MOST_ITEMS];

static void expect_item(const int64_t *shape, int64_t group, int64_t me) {
    int64_t items = shape[0] * shape[1] * shape[2], i = group * items + me;
    int64_t x = OFFSET + group % GROUPS * shape[0] + me % shape[0], y = me / shape[0] % shape[1];
    int64_t z = OFFSET + group / GROUPS * shape[2] + me / shape[0] / shape[1];
    EXPECT_INT(out[PLACE][i], (z * 2048 + y) * 2048 + x);
    EXPECT_INT(out[MIRRORED][i], group * items + items - 1 - me);
    if (me % 3 == 1)
        return;
    int64_t ballot = 0;
    for (int64_t lane = 0, first = me - me % 32; lane < 32 && first + lane < items; lane += 2)
        ballot |= (int64_t)((first + lane) % 3 != 1) << lane;
    EXPECT_INT(out[RANK][i], me - (me + 1) / 3);
    EXPECT_INT(out[COUNT][i], items - (items + 1) / 3);
    EXPECT_INT(out[BALLOT][i], ballot);
    EXPECT_INT(out[NEIGHBOUR][i], me + (me % 3 == 2 && me % 32 < 31 && me + 1 < items));
}

static void a_batch_is_one_group(void) {
    static const int64_t shapes[][KERNEL_MAX_AXES] = {
        {1, 1, 1},   {33, 1, 1}, {256, 1, 1}, {257, 1, 1}, {513, 1, 1}, {1024, 1, 1},
        {1, 700, 1}, {1, 1, 65}, {32, 32, 1}, {3, 5, 7},   {1, 31, 33}};
    kernel_instance *kernel = test_kernel(source, "vm");
    EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_2d(KERNEL_I64, out, ROWS, MOST_ITEMS)));
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++) {
        const int64_t *shape = shapes[s];
        kernel_range range = {.axes = 3,
                              .size = {GROUPS * shape[0], shape[1], GROUPS * shape[2]},
                              .offset = {OFFSET, 0, OFFSET},
                              .group = {shape[0], shape[1], shape[2]}};
        EXPECT_OK(kernel_execute(kernel, range));
        EXPECT(ran_on(kernel, "vm"));
        for (int64_t group = 0; group < (int64_t)GROUPS * GROUPS; group++)
            for (int64_t me = 0; me < shape[0] * shape[1] * shape[2]; me++)
                expect_item(shape, group, me);
    }
    kernel_free(kernel);
}

TEST_MAIN(TEST(a_batch_is_one_group))
