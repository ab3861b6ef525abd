/* What crosses to a device and back, for arrays that live there and for borrowed ones. */
#include "tests/opencl/fixture.h"

#include "kernelcast_array.h"

#include <stdlib.h>
#include <string.h>

enum { LENGTH = 3 << 20, BYTES = LENGTH * sizeof(int32_t), A_LITTLE = 1 << 16 };

static int32_t values[LENGTH];

static kernel_view host_values(void) {
    return kernel_view_1d(KERNEL_I32, values, LENGTH);
}

static kernel_array *new_array(const char *units) {
    return kernel_array_create(units, KERNEL_I32, 1, &(int64_t){LENGTH});
}

/* Since the last call, apart from reports and the like. */
static void expect_traffic(int arrays_written, int arrays_read) {
    EXPECT_INT((shim->bytes_written + A_LITTLE) / BYTES, arrays_written);
    EXPECT_INT((shim->bytes_read + A_LITTLE) / BYTES, arrays_read);
    EXPECT(shim->bytes_written % BYTES < A_LITTLE && shim->bytes_read % BYTES < A_LITTLE);
    shim->bytes_written = shim->bytes_read = 0;
}

static void count(kernel_instance *kernel, const char *unit, kernel_view view) {
    EXPECT_OK(kernel_set_unit(kernel, unit) || kernel_bind_array(kernel, "values", view) ||
              kernel_execute_passes(kernel, kernel_range_1d(LENGTH), 2));
}

static void expect_values(int32_t first, int32_t step) {
    int right = 0;
    for (int32_t i = 0; i < LENGTH; i++)
        right += values[i] == first + step * i;
    EXPECT_INT(right, LENGTH);
}

SHIM_TEST(an_array_moves_only_when_it_must) {
    shim->discrete = true;
    counters c;
    counters_start(&c, NULL);
    const kernel_report *report = kernel_get_report(c.kernel);
    kernel_array *array = new_array("opencl");
    kernel_view view = kernel_array_view(array), last = view;
    count(c.kernel, "opencl", view);
    EXPECT(report->compile_time > 0);
    count(c.kernel, "auto", view);
    EXPECT(ran_on(c.kernel, "opencl") && report->compile_time == 0 && report->run_time > 0);
    EXPECT_CONTAINS(report->reason, "its arrays live there");
    int32_t value = 0;
    EXPECT_OK(kernel_view_pick(&last, 0, LENGTH - 1));
    EXPECT_OK(kernel_copy(kernel_view_1d(KERNEL_I32, &value, 1), last));
    EXPECT_INT(value, 4);
    expect_traffic(0, 0);

    count(c.kernel, "cpu", view);
    EXPECT(report->bytes_to_host == BYTES && !report->bytes_to_device && report->transfer_time > 0);
    count(c.kernel, "cpu", view);
    EXPECT_TEXT(kernel_array_describe(array).place, "cpu");
    expect_traffic(0, 1);

    count(c.kernel, "auto", view);
    EXPECT(report->bytes_to_device == BYTES && !report->bytes_to_host);
    EXPECT_OK(kernel_copy(host_values(), view));
    expect_values(10, 0);
    EXPECT_TEXT(kernel_array_describe(array).place, "opencl:0");
    expect_traffic(1, 1);
    kernel_free(c.kernel);
    kernel_array_free(array);
}

SHIM_TEST(copies_within_a_device_stay_there) {
    shim->discrete = true;
    kernel_array *first = new_array("opencl"), *second = new_array("opencl");
    kernel_view one = kernel_array_view(first), other = kernel_array_view(second), back = other;
    for (int32_t i = 0; i < LENGTH; i++)
        values[i] = i;
    EXPECT_OK(kernel_copy(other, host_values()));
    expect_traffic(1, 0);
    EXPECT_OK(kernel_view_slice(&back, 0, LENGTH - 1, -1, -1));
    EXPECT_OK(kernel_copy(one, back));
    EXPECT_OK(kernel_copy(other, one));
    expect_traffic(0, 0);
    EXPECT_OK(kernel_copy(host_values(), other));
    expect_values(LENGTH - 1, -1);
    EXPECT(shim->maps == 1 && shim->unblocked_transfers > 2);
    kernel_array_free(first);
    kernel_array_free(second);
}

/* Only the real device can share memory, so the shim cannot pose as one that does. */
SHIM_TEST(a_device_that_shares_memory_needs_no_copy) {
    counters c;
    counters_start(&c, NULL);
    const kernel_report *report = kernel_get_report(c.kernel);
    kernel_array *array = new_array("opencl");
    static const char *const units[] = {"opencl", "cpu", "opencl"};
    for (int i = 0; i < 3; i++) {
        count(c.kernel, units[i], kernel_array_view(array));
        EXPECT_INT(report->bytes_to_device + report->bytes_to_host,
                   shim->shares_memory || i == 0 ? 0 : BYTES);
    }
    if (shim->shares_memory)
        EXPECT_INT(((int32_t *)kernel_array_view(array).data)[LENGTH - 1], 6);
    kernel_free(c.kernel);
    kernel_array_free(array);
}

SHIM_TEST(an_array_takes_the_first_unit_with_room) {
    shim->discrete = true;
    shim->total_bytes = 3 * BYTES / 2;
    kernel_unit_info info;
    kernel_array *first = new_array("opencl,cpu"), *second = new_array("opencl,cpu");
    EXPECT_TEXT(kernel_array_describe(first).home, "opencl:0");
    EXPECT_TEXT(kernel_array_describe(second).home, "cpu");
    EXPECT(kernel_get_unit(2, &info) && info.free_memory == BYTES / 2);
    EXPECT(!new_array("opencl"));
    EXPECT_ERROR(kernel_last_error()->status, KERNEL_ERROR_UNIT, "6291456 free");
    kernel_array_free(first);
    kernel_array_free(second);
    EXPECT(kernel_get_unit(2, &info) && info.free_memory == info.total_memory);
}

static kernel_array *inherited;

static void read_in_child(void) {
    kernel_view view = kernel_array_view(inherited);
    EXPECT_ERROR(kernel_copy(host_values(), view), KERNEL_ERROR_LOST, "before a fork");
    EXPECT_OK(kernel_copy(view, host_values()));
    memset(values, 1, sizeof values);
    EXPECT_OK(kernel_copy(host_values(), view));
    expect_values(0, 0);
    kernel_array_free(inherited);
}

SHIM_TEST(a_child_cannot_read_what_only_the_device_has) {
    shim->discrete = true;
    inherited = new_array("opencl");
    EXPECT_OK(kernel_copy(kernel_array_view(inherited), host_values()));
    in_child(read_in_child);
    kernel_array_free(inherited);
}

TEST_MAIN(TEST(an_array_moves_only_when_it_must), TEST(copies_within_a_device_stay_there),
          TEST(a_device_that_shares_memory_needs_no_copy),
          TEST(an_array_takes_the_first_unit_with_room),
          TEST(a_child_cannot_read_what_only_the_device_has))
