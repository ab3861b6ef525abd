/* OpenCL C's barriers, fences, atomics, vector loads and stores, and copies by a whole group. */
#ifndef KERNELCAST_OPENCL_MEMORY_H
#define KERNELCAST_OPENCL_MEMORY_H

#include "conversions.h"

/* ---- Barriers and fences, which order all memory whatever their flags ---- */

typedef uint cl_mem_fence_flags;
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2

void __kc_barrier(void);
void __kc_fence(int order, int scope);

/* The numbers are those of kernel_order and kernel_scope. */
#define __KC_FENCE(name, call)                        \
    __KC_DEFINE void name(cl_mem_fence_flags flags) { \
        call;                                         \
    }
// clang-format off
__KC_FENCE(barrier, __kc_barrier())
__KC_FENCE(read_mem_fence, __kc_fence(1, 1))
__KC_FENCE(write_mem_fence, __kc_fence(2, 1))
__KC_FENCE(mem_fence, __kc_fence(4, 1))

/* ---- Atomics ---- */

#define cl_khr_int64_base_atomics 1
#define cl_khr_int64_extended_atomics 1

#define __KC_FETCH(T, space, name, how) \
    __KC_IS(T, name, (volatile space T *at, T value), __atomic_fetch_##how((space T *)at, value, __ATOMIC_RELAXED))
#define __KC_ATOMICS(T, space, prefix)                                                           \
    __KC_FETCH(T, space, prefix##add, add) __KC_FETCH(T, space, prefix##sub, sub)                \
    __KC_FETCH(T, space, prefix##min, min) __KC_FETCH(T, space, prefix##max, max)                \
    __KC_FETCH(T, space, prefix##and, and) __KC_FETCH(T, space, prefix##or, or)                  \
    __KC_FETCH(T, space, prefix##xor, xor)                                                       \
    __KC_IS(T, prefix##xchg, (volatile space T *at, T value),                                    \
            __atomic_exchange_n((space T *)at, value, __ATOMIC_RELAXED))                         \
    __KC_IS(T, prefix##inc, (volatile space T *at), prefix##add(at, (T)1))                       \
    __KC_IS(T, prefix##dec, (volatile space T *at), prefix##sub(at, (T)1))                       \
    __KC_IS(T, prefix##cmpxchg, (volatile space T *at, T expected, T value),                     \
            __sync_val_compare_and_swap((space T *)at, expected, value))
#define __KC_ALL_ATOMICS(space)                                                                  \
    __KC_ATOMICS(int, space, atomic_) __KC_ATOMICS(uint, space, atomic_)                         \
    __KC_IS(float, atomic_xchg, (volatile space float *at, float value),                         \
            as_float(atomic_xchg((volatile space int *)at, as_int(value))))                      \
    __KC_ATOMICS(int, space, atom_) __KC_ATOMICS(uint, space, atom_)                             \
    __KC_ATOMICS(long, space, atom_) __KC_ATOMICS(ulong, space, atom_)
__KC_ALL_ATOMICS(__global) __KC_ALL_ATOMICS(__local)

/* ---- Vectors in arrays of scalars ---- */

#define __KC_LOAD(space, n, T) \
    __KC_BY_LANES(n, T, vload##n, (size_t index, const space T *from), from[index * n + i])
#define __KC_STORE(space, n, T)                                      \
    __KC_DEFINE void vstore##n(T##n x, size_t index, space T *to) {  \
        __KC_EACH_LANE(n) to[index * n + i] = x[i];                  \
    }
#define __KC_MOVES(n, T) __KC_READABLE(__KC_LOAD, n, T) __KC_WRITABLE(__KC_STORE, n, T)
#define __KC_ALL_MOVES(T, ...) __KC_VECTORS(__KC_MOVES, T)
__KC_NUMBERS(__KC_ALL_MOVES, )

/* In the aligned forms, a vector of three takes the room of four. */
#define __KC_LOAD_HALVES(n, space)                                                               \
    __KC_BY_LANES(n, float, vload_half##n, (size_t index, const space half *from),               \
                  vload_half(index * n + i, from))                                               \
    __KC_IS(float##n, vloada_half##n, (size_t index, const space half *from),                    \
            vload_half##n(0, from + index * vec_step(float##n)))
#define __KC_LOAD_HALF(space, ...)                                                               \
    __KC_IS(float, vload_half, (size_t index, const space half *from),                           \
            __kc_from_f16(((const space ushort *)from)[index]))                                  \
    __KC_VECTORS(__KC_LOAD_HALVES, space)
#define __KC_STORE_HALVES(n, T, space, suffix)                                                   \
    __KC_DEFINE void vstore_half##n##suffix(T##n x, size_t index, space half *to) {              \
        __KC_EACH_LANE(n) vstore_half##suffix(x[i], index * n + i, to);                          \
    }                                                                                            \
    __KC_DEFINE void vstorea_half##n##suffix(T##n x, size_t index, space half *to) {             \
        vstore_half##n##suffix(x, 0, to + index * vec_step(x));                                  \
    }
#define __KC_STORE_HALF(suffix, mode, T, space)                                                  \
    __KC_DEFINE void vstore_half##suffix(T x, size_t index, space half *to) {                    \
        ((space ushort *)to)[index] = __to_half(x, mode);                                        \
    }                                                                                            \
    __KC_VECTORS(__KC_STORE_HALVES, T, space, suffix)
#define __KC_STORE_ROUNDED(space, T) __KC_ROUNDINGS(__KC_STORE_HALF, __nearest, T, space)
__KC_READABLE(__KC_LOAD_HALF, )
__KC_WRITABLE(__KC_STORE_ROUNDED, float) __KC_WRITABLE(__KC_STORE_ROUNDED, double)

/* ---- Copies. The items share the work at once, and to wait for it is a barrier. ---- */

long __kc_group_rank(void);
long __kc_group_count(void);

#define __KC_COPY(T, to_space, from_space, to_stride, from_stride)                               \
    __KC_DEFINE event_t async_work_group_strided_copy(to_space T *to, const from_space T *from,  \
                                                      size_t count, size_t stride, event_t event) { \
        for (size_t i = __kc_group_rank(), items = __kc_group_count(); i < count; i += items)    \
            to[i * to_stride] = from[i * from_stride];                                           \
        return event;                                                                            \
    }                                                                                            \
    __KC_IS(event_t, async_work_group_copy,                                                      \
            (to_space T *to, const from_space T *from, size_t count, event_t event),             \
            async_work_group_strided_copy(to, from, count, 1, event))
#define __KC_COPIES(n, T)                                                                        \
    __KC_COPY(T##n, __local, __global, 1, stride) __KC_COPY(T##n, __global, __local, stride, 1)
#define __KC_ALL_COPIES(T, ...) __KC_WIDTHS(__KC_COPIES, T)
__KC_NUMBERS(__KC_ALL_COPIES, )

__KC_DEFINE void wait_group_events(int count, event_t *events) { __kc_barrier(); }
__KC_DEFINE void prefetch(const __global void *from, size_t count) {}
// clang-format on

#endif
