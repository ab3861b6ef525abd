/* threadIdx, blockIdx, blockDim, gridDim and warpSize. */
#ifndef KERNELCAST_DEVICE_LAUNCH_PARAMETERS_H
#define KERNELCAST_DEVICE_LAUNCH_PARAMETERS_H

#include "vector_types.h"

#ifdef __CUDA__

/* The variables have no storage: to read a member is to call its function. The translator relies on
 * each being just the opcode's value, truncated. */
#define __KC_AXIS(member, opcode, axis)                         \
    __declspec(property(get = __get_##member)) unsigned member; \
    __KC_DEVICE unsigned __get_##member() {                     \
        return (unsigned)__kc_##opcode(axis);                   \
    }
#define __KC_POSITION(variable, opcode)                                        \
    extern "C" __device__ __attribute__((const)) long __kc_##opcode(int axis); \
    struct __kc_##variable {                                                   \
        __KC_AXIS(x, opcode, 0)                                                \
        __KC_AXIS(y, opcode, 1)                                                \
        __KC_AXIS(z, opcode, 2)                                                \
        __device__ __KC_INLINE operator uint3() const {                        \
            return {x, y, z};                                                  \
        }                                                                      \
        __device__ __KC_INLINE operator dim3() const {                         \
            return {x, y, z};                                                  \
        }                                                                      \
    };                                                                         \
    extern const __device__ __kc_##variable variable;
__KC_POSITION(threadIdx, local_id)
__KC_POSITION(blockIdx, group_id)
__KC_POSITION(blockDim, group_size)
__KC_POSITION(gridDim, num_groups)
#undef __KC_POSITION
#undef __KC_AXIS

constexpr int warpSize = 32;

#endif
#endif
