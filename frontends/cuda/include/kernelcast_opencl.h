/* All that a source in OpenCL C 1.2 may use without including anything. */
#ifndef KERNELCAST_OPENCL_H
#define KERNELCAST_OPENCL_H
#pragma clang system_header

#include "opencl/conversions.h"
#include "opencl/integers.h"
#include "opencl/maths.h"
#include "opencl/memory.h"

/* ---- Work-items ---- */

#define __KC_POSITION(name, opcode, beyond)   \
    __KC_OPCODE long __kc_##opcode(int axis); \
    __KC_DEFINE size_t name(uint axis) {      \
        return axis == 0   ? __kc_##opcode(0) \
               : axis == 1 ? __kc_##opcode(1) \
               : axis == 2 ? __kc_##opcode(2) \
                           : beyond;          \
    }
__KC_POSITION(get_global_id, global_id, 0)
__KC_POSITION(get_local_id, local_id, 0)
__KC_POSITION(get_group_id, group_id, 0)
__KC_POSITION(get_global_offset, global_offset, 0)
__KC_POSITION(get_global_size, global_size, 1)
__KC_POSITION(get_local_size, group_size, 1)
__KC_POSITION(get_num_groups, num_groups, 1)

/* clang passes the format on to a function that wants it in the generic address space. */
#define printf(format, ...)                                                             \
    __builtin_printf(__builtin_astype((const __constant char *)(format), const char *), \
                     ##__VA_ARGS__)

/* ---- What is absent ---- */

#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable
#define __KC_IMAGES(name) int name(int, ...) __KC_LACKS("images");
// clang-format off
__KC_IMAGES(read_imagef) __KC_IMAGES(read_imagei) __KC_IMAGES(read_imageui)
__KC_IMAGES(write_imagef) __KC_IMAGES(write_imagei) __KC_IMAGES(write_imageui)
__KC_IMAGES(get_image_width) __KC_IMAGES(get_image_height) __KC_IMAGES(get_image_depth)
__KC_IMAGES(get_image_dim) __KC_IMAGES(get_image_array_size)
__KC_IMAGES(get_image_channel_data_type) __KC_IMAGES(get_image_channel_order);
// clang-format on
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : disable

enum __KC_LACKS("images") {
    CLK_NORMALIZED_COORDS_FALSE,
    CLK_NORMALIZED_COORDS_TRUE,
    CLK_ADDRESS_NONE,
    CLK_ADDRESS_CLAMP,
    CLK_ADDRESS_CLAMP_TO_EDGE,
    CLK_ADDRESS_REPEAT,
    CLK_ADDRESS_MIRRORED_REPEAT,
    CLK_FILTER_NEAREST,
    CLK_FILTER_LINEAR,
};

uint get_work_dim(void) __KC_LACKS("get_work_dim, as a kernel sees every range with three axes");

#endif
