/* The group size is settled here, before a unit is, so that every unit sees the same groups. */
#include "scheduler/range.h"

#include "support/error.h"

#include <inttypes.h>
#include <string.h>

enum { DEFAULT_GROUP = 256 };

/* Ids stay within this on either side of 0, which leaves back ends room to step past the last. */
static const int64_t id_limit = INT64_C(1) << 62;

/* The number by which the user knows an axis. A launch that only asks for its sizes has no module.
 */
static int axis_name(const vm_launch *launch, int axis) {
    return axis + (launch->module ? launch->module->origin : 0);
}

static int64_t largest_divisor(int64_t size, int64_t most) {
    while (most > 1 && size % most)
        most--;
    return most;
}

static kernel_status check_group(const kernel_range *range, const vm_launch *launch) {
    const vm_function *kernel = launch->kernel;
    int64_t items = 1;
    for (int a = 0; a < range->axes; a++) {
        int64_t group = range->group[a], size = range->size[a];
        if (group < 0 || group > VM_MAX_GROUP / items)
            return error_set(
                KERNEL_ERROR_ARGUMENT,
                "a group holds from 1 to %d work-items in all, which a size of %" PRId64
                " on axis %d does not allow%s",
                VM_MAX_GROUP, group, axis_name(launch, a),
                items > 1 ? ", times those of the axes before it" : "");
        items *= group ? group : 1;
        if (group && kernel->features & VM_USES_GROUPS && size % group)
            return error_set(KERNEL_ERROR_ARGUMENT,
                             "kernel '%s' uses groups, but on axis %d the group size %" PRId64
                             " does not divide the range %" PRId64 "; use a range of %" PRId64
                             " or a group of %" PRId64,
                             kernel->name, axis_name(launch, a), group, size,
                             (size / group + 1) * group, largest_divisor(size, group));
    }
    return KERNEL_OK;
}

static bool group_divides(const kernel_range *range) {
    for (int a = 0; a < range->axes; a++)
        if (range->group[a] && range->size[a] % range->group[a])
            return false;
    return true;
}

static void choose_group(kernel_range range, vm_launch *launch) {
    bool matters = launch->kernel->features & (VM_USES_GROUPS | VM_COOPERATES);
    /* A kernel that only waits runs in whole groups, but cannot tell what they are. */
    if (matters && !group_divides(&range))
        memset(range.group, 0, sizeof range.group);
    int64_t room = DEFAULT_GROUP;
    for (int a = 0; a < range.axes; a++)
        room = range.group[a] ? room / range.group[a] : room;
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        int64_t group = a < range.axes ? range.group[a] : 1;
        if (!group) {
            group = matters && room > 1 ? largest_divisor(range.size[a], room) : 1;
            room /= group;
        }
        launch->words[VM_WORD_GROUP + a] = (uint64_t)group;
    }
}

kernel_status range_apply(const kernel_range *range, int64_t passes, vm_launch *launch) {
    if (range->axes < 1 || range->axes > KERNEL_MAX_AXES)
        return error_set(KERNEL_ERROR_ARGUMENT, "a range has 1 to %d axes, not %d", KERNEL_MAX_AXES,
                         range->axes);
    if (passes < 0)
        return error_set(KERNEL_ERROR_ARGUMENT, "the number of passes is negative: %" PRId64,
                         passes);
    double items = 1;
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        int64_t size = a < range->axes ? range->size[a] : 1;
        int64_t offset = a < range->axes ? range->offset[a] : 0;
        if (size < 0)
            return error_set(KERNEL_ERROR_ARGUMENT,
                             "the range's size on axis %d is negative: %" PRId64,
                             axis_name(launch, a), size);
        if (size > id_limit || offset < -id_limit || offset > id_limit - size)
            return error_set(KERNEL_ERROR_ARGUMENT,
                             "the range's size %" PRId64 " and offset %" PRId64
                             " on axis %d give ids past the limit of 2^62",
                             size, offset, axis_name(launch, a));
        launch->words[VM_WORD_SIZE + a] = (uint64_t)size;
        launch->words[VM_WORD_OFFSET + a] = (uint64_t)offset;
        items *= (double)size;
    }
    if (items > (double)id_limit)
        return error_set(KERNEL_ERROR_ARGUMENT,
                         "the range has more work-items than the limit of 2^62");
    if (check_group(range, launch))
        return KERNEL_ERROR_ARGUMENT;
    choose_group(*range, launch);
    launch->words[VM_WORD_PASS] = 0;
    launch->items = items * (double)passes;
    return KERNEL_OK;
}
