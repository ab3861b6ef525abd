/* vload and vstore of every count, at many strides and alignments, up to the bounds and past them.
 */
#include "tests/launch/fixture.h"

#include <string.h>

enum { FEWEST = 2, MOST = 16, COUNTS = MOST - FEWEST + 1, ITEMS = 19 };

/* Room for any layout, which starts in the middle so that strides may be negative. */
enum { BYTES = 4 * ITEMS * COUNTS * MOST * (int)sizeof(uint64_t) + 256 };

static _Alignas(64) uint8_t source[BYTES], target[BYTES], expected[BYTES];

/* For each count, an item copies the last elements of its row of `a` to the end of a row of `out`.
 * The load or the store of the count that is named `late` starts one element further on. */
static kernel_instance *make_copies(kernel_type type) {
    draft kernel;
    FILE *text = start_draft(&kernel);
    fprintf(text, "kernel copies(a: %s[,], out: %s[,,], late: i64[])\n", kernel_type_name(type),
            kernel_type_name(type));
    for (int count = FEWEST; count <= MOST; count++)
        fprintf(text,
                "$out global_id 0 %d  $late 1 load %d eq convert i64 %d add\n"
                "$a global_id 0  $late 0 load %d eq convert i64 %d add  vload %d  vstore %d\n",
                count - FEWEST, count, MOST - count, count, MOST - count, count, count);
    fputs("end\n", text);
    return finish_draft(&kernel, unit_under_test());
}

static kernel_view lay_out(kernel_type type, uint8_t *memory, int rank, int64_t stride) {
    const int64_t extent[] = {ITEMS, rank == 2 ? MOST : COUNTS, MOST};
    kernel_view view = kernel_view_nd(type, memory, rank, extent);
    for (int i = 0; i < rank; i++)
        view.stride[i] = view.stride[i] / (int64_t)kernel_type_size(type) * stride;
    return view;
}

static void copy_as_specified(const kernel_view *a, const kernel_view *out) {
    uint8_t *to = expected + ((uint8_t *)out->data - target);
    for (int item = 0; item < ITEMS; item++)
        for (int count = FEWEST; count <= MOST; count++)
            for (int k = MOST - count; k < MOST; k++)
                memcpy(to + item * out->stride[0] + (count - FEWEST) * out->stride[1] +
                           k * out->stride[2],
                       (uint8_t *)a->data + item * a->stride[0] + k * a->stride[1],
                       kernel_type_size(a->type));
}

static void check_layout(kernel_instance *kernel, kernel_view a, kernel_view out) {
    memset(target, 0, BYTES);
    memset(expected, 0, BYTES);
    EXPECT_OK(kernel_bind_array(kernel, "a", a));
    EXPECT_OK(kernel_bind_array(kernel, "out", out));
    EXPECT_RUNS(kernel, kernel_range_1d(ITEMS));
    copy_as_specified(&a, &out);
    char message[128];
    snprintf(message, sizeof message, "%s goes from byte %d, stride %d, to byte %d, stride %d",
             kernel_type_name(a.type), (int)((uint8_t *)a.data - source), (int)a.stride[1],
             (int)((uint8_t *)out.data - target), (int)out.stride[2]);
    expect(memcmp(target, expected, BYTES) == 0, message, __FILE__, __LINE__);
}

static void check_bounds(kernel_instance *kernel, int64_t *late) {
    for (int stores = 0; stores < 2; stores++) {
        for (late[stores] = FEWEST; late[stores] <= MOST; late[stores]++) {
            EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(ITEMS)), KERNEL_ERROR_INDEX,
                         stores ? "'out' with extent 16" : "'a' with extent 16");
            EXPECT_INT(kernel_last_error()->index, MOST);
            EXPECT(memcmp(target, expected, BYTES) == 0);
        }
    }
}

static void check_type(kernel_type type) {
    for (int i = 0; i < BYTES; i++)
        source[i] = (uint8_t)mix_bits(i);
    int64_t size = (int64_t)kernel_type_size(type), late[2] = {0};
    uint8_t *from = source + BYTES / 2, *to = target + BYTES / 2;
    kernel_instance *kernel = make_copies(type);
    bind_1d(kernel, "late", KERNEL_I64, late, COUNT(late));

    for (int skew = 0; skew < 16; skew++)
        check_layout(kernel, lay_out(type, from + skew, 2, size),
                     lay_out(type, to + skew * 3 % 16, 3, size));
    const int64_t strides[][2] = {{-size, 2 * size}, {size + 1, -size}, {0, size + 1}};
    for (size_t i = 0; i < COUNT(strides); i++)
        check_layout(kernel, lay_out(type, from, 2, strides[i][0]),
                     lay_out(type, to, 3, strides[i][1]));
    check_bounds(kernel, late);
    kernel_free(kernel);
}

static void one_byte(void) {
    check_type(KERNEL_U8);
}

static void two_bytes(void) {
    check_type(KERNEL_BF16);
}

static void four_bytes(void) {
    check_type(KERNEL_F32);
}

static void eight_bytes(void) {
    check_type(KERNEL_I64);
}

TEST_MAIN(TEST(one_byte), TEST(two_bytes), TEST(four_bytes), TEST(eight_bytes))
