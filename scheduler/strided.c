/* One kernel for each size of element serves every rank. The last two dimensions have an axis each,
 * and the others share the third. */
#include "scheduler/strided.h"

#include "kernelcast_array.h"
#include "support/error.h"
#include "vm/library.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define INDEX "$a $b $c $d global_id 1 global_id 0"
#define DIVIDE(index, dimension) \
    "$a $to extent " #dimension " rem set $" #index "  $a $to extent " #dimension " div set $a\n"

// clang-format off
static const char pattern[] =
    "kernel copy(to: %s[,,,,,], from: %s[,,,,,])\n"
    "var a: i64, b: i64, c: i64, d: i64\n"
    "global_id 2 set $a\n"
    DIVIDE(d, 3) DIVIDE(c, 2) DIVIDE(b, 1)
    "$to " INDEX "  $from " INDEX " load  store\n"
    "end\n";
// clang-format on

static kernel_type bits_of(kernel_type type) {
    return (kernel_type)(KERNEL_U8 + __builtin_ctzl(kernel_type_size(type)));
}

/* It lasts as long as the process. */
static kernel_module *module_for(kernel_type type) {
    static _Atomic(kernel_module *) modules[KERNEL_U64 + 1];
    if (modules[type])
        return modules[type];
    char text[sizeof pattern + 8];
    int size = snprintf(text, sizeof text, pattern, kernel_type_name(type), kernel_type_name(type));
    return vm_library_keep(&modules[type], kernel_module_parse(text, (size_t)size, "kernel_copy"));
}

kernel_status strided_copy(kernel_view to, kernel_view from, unit where) {
    int64_t extent[KERNEL_MAX_RANK] = {1, 1, 1, 1, 1, 1};
    memcpy(extent + KERNEL_MAX_RANK - to.rank, to.extent, (size_t)to.rank * sizeof *extent);
    to.type = from.type = bits_of(to.type);
    char units[32] = "";
    text_append(units, sizeof units, "%s,cpu", unit_name_of(where).text);
    kernel_instance *kernel = kernel_create(module_for(to.type), NULL);
    bool failed =
        !kernel || kernel_set_unit(kernel, units) ||
        kernel_view_broadcast(&to, KERNEL_MAX_RANK, extent) ||
        kernel_view_broadcast(&from, KERNEL_MAX_RANK, extent) ||
        kernel_bind_array(kernel, "to", to) || kernel_bind_array(kernel, "from", from) ||
        kernel_execute(kernel, kernel_range_3d(extent[5], extent[4],
                                               extent[3] * extent[2] * extent[1] * extent[0]));
    kernel_free(kernel);
    return failed ? kernel_last_error()->status : KERNEL_OK;
}
