/* Blocks, and the parts of them, as values.
 *
 * All the members of a group make each collective call together. A group holds only its thread's
 * view of it, so that once calls are inlined nothing is left of it but arithmetic on ids. */
#ifndef KERNELCAST_COOPERATIVE_GROUPS_H
#define KERNELCAST_COOPERATIVE_GROUPS_H
#ifdef __CUDA__

#include "cuda_runtime.h"

extern "C" __device__ long __kc_group_rank();
extern "C" __device__ unsigned __kc_group_read__u32(unsigned value, long rank);

#define __KC_MEMBER __device__ __KC_INLINE
#define __KC_GETTER(type, name, ...) \
    __KC_MEMBER type name() const {  \
        return __VA_ARGS__;          \
    }
#define __KC_STATIC(type, name, ...) \
    __KC_DEVICE type name() {        \
        return __VA_ARGS__;          \
    }

namespace cooperative_groups {

class thread_group {
  public:
    __KC_GETTER(unsigned long long, size, __size)
    __KC_GETTER(unsigned long long, num_threads, __size)
    __KC_GETTER(unsigned long long, thread_rank, __rank)
    __KC_GETTER(void, sync, __lanes ? __syncwarp() : __syncthreads())

    unsigned __size, __rank;
    unsigned __lanes; /* the members, or 0 if they may span warps */
    bool __is_run;    /* whether they are consecutive threads */
    unsigned __siblings,
        __position; /* how many groups its parent was split into, and which this is */
};

/* ---- Blocks and the grid ---- */

class thread_block : public thread_group {
  public:
    __KC_MEMBER thread_block() : thread_group{size(), thread_rank(), 0, true, 1, 0} {
    }
    __KC_STATIC(unsigned, size, blockDim.x *blockDim.y *blockDim.z)
    __KC_STATIC(unsigned, num_threads, size())
    __KC_STATIC(unsigned, thread_rank,
                (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)
    __KC_STATIC(dim3, group_index, {blockIdx.x, blockIdx.y, blockIdx.z})
    __KC_STATIC(dim3, thread_index, {threadIdx.x, threadIdx.y, threadIdx.z})
    __KC_STATIC(dim3, dim_threads, {blockDim.x, blockDim.y, blockDim.z})
    __KC_STATIC(dim3, group_dim, dim_threads())
    __KC_STATIC(void, sync, __syncthreads())
};

/* Tiles of several warps need no memory of the program's here. */
template <unsigned = 1024> struct block_tile_memory {};

__KC_STATIC(thread_block, this_thread_block, {})
template <unsigned _Size> __KC_DEVICE thread_block this_thread_block(block_tile_memory<_Size> &) {
    return {};
}

/* Blocks need not run at the same time, so they cannot wait for each other. */
class grid_group {
  public:
    __KC_STATIC(dim3, block_index, thread_block::group_index())
    __KC_STATIC(dim3, dim_blocks, {gridDim.x, gridDim.y, gridDim.z})
    __KC_STATIC(dim3, group_dim, dim_blocks())
    __KC_STATIC(unsigned long long, num_blocks, 1ull * gridDim.x * gridDim.y * gridDim.z)
    __KC_STATIC(unsigned long long, block_rank,
                (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x)
    __KC_STATIC(unsigned long long, size, num_blocks() * thread_block::size())
    __KC_STATIC(unsigned long long, num_threads, size())
    __KC_STATIC(unsigned long long, thread_rank,
                block_rank() * thread_block::size() + thread_block::thread_rank())
    __KC_STATIC(bool, is_valid, false)
    __device__ void sync() const __KC_LACKS("a barrier across the grid");
};

__KC_STATIC(grid_group, this_grid, {})

/* ---- Groups that exchange values ---- */

class coalesced_group : public thread_group {
  public:
    __KC_MEMBER explicit coalesced_group(const thread_group &members) : thread_group(members) {
    }
    __KC_GETTER(unsigned, size, __size)
    __KC_GETTER(unsigned, num_threads, __size)
    __KC_GETTER(unsigned, thread_rank, __rank)
    __KC_GETTER(unsigned, meta_group_size, __siblings)
    __KC_GETTER(unsigned, meta_group_rank, __position)

    template <class _Type> __KC_MEMBER _Type shfl(_Type value, unsigned rank) const {
        rank %= __size;
        if (__lanes)
            return __kernelcast::shuffle(value, __is_run ? __kernelcast::lane() - __rank + rank
                                                         : __fns(__lanes, 0, rank + 1));
        long from = __kc_group_rank() - __rank + rank;
        return __kernelcast::by_words(
            value, [=](unsigned word) { return __kc_group_read__u32(word, from); });
    }
    template <class _Type> __KC_MEMBER _Type shfl_up(_Type value, unsigned by) const {
        return shfl(value, by <= __rank ? __rank - by : __rank);
    }
    template <class _Type> __KC_MEMBER _Type shfl_down(_Type value, unsigned by) const {
        return shfl(value, by < __size - __rank ? __rank + by : __rank);
    }

    __KC_MEMBER int any(int condition) const {
        if (__lanes)
            return __any_sync(__lanes, condition);
        condition = __any_sync(~0u, condition);
        for (unsigned apart = warpSize; apart < __size; apart *= 2)
            condition |= shfl(condition, __rank ^ apart);
        return condition;
    }
    __KC_MEMBER int all(int condition) const {
        return !any(!condition);
    }
    __KC_MEMBER unsigned ballot(int condition) const {
        return __by_rank(__ballot_sync(__lanes, condition));
    }
    template <class _Type> __KC_MEMBER unsigned match_any(_Type value) const {
        return __by_rank(__match_any_sync(__lanes, value));
    }
    template <class _Type> __KC_MEMBER unsigned match_all(_Type value, int &alike) const {
        return __by_rank(__match_all_sync(__lanes, value, &alike));
    }

  private:
    /* Moves each member's bit from its lane to its rank. */
    __KC_MEMBER unsigned __by_rank(unsigned bits) const {
        __kc_assert(__lanes, "a ballot or a match needs a group of at most 32 threads");
        if (__is_run)
            return bits >> (__kernelcast::lane() - __rank);
        unsigned packed = 0;
        for (; bits; bits &= bits - 1)
            packed |= 1u << __popc(__lanes & (bits - 1) & ~bits);
        return packed;
    }
};

template <unsigned _Size, class _Parent = void> class thread_block_tile : public coalesced_group {
    static_assert(_Size && _Size <= 1024 && !(_Size & (_Size - 1)),
                  "a tile's size must be a power of two, up to 1024");

  public:
    __KC_MEMBER explicit thread_block_tile(const thread_group &members) : coalesced_group(members) {
    }
    template <class _Other>
    __KC_MEMBER thread_block_tile(const thread_block_tile<_Size, _Other> &tile)
        : coalesced_group(tile) {
    }
    __KC_DEVICE constexpr unsigned size() {
        return _Size;
    }
    __KC_DEVICE constexpr unsigned num_threads() {
        return _Size;
    }
    template <class _Type> __KC_MEMBER _Type shfl_xor(_Type value, unsigned bits) const {
        return shfl(value, bits < _Size ? __rank ^ bits : __rank);
    }
};

/* ---- Making them ---- */

__KC_DEVICE coalesced_group __of_lanes(unsigned lanes, unsigned siblings, unsigned position) {
    unsigned rank = __popc(lanes & ((1u << __kernelcast::lane()) - 1));
    return coalesced_group({(unsigned)__popc(lanes), rank, lanes, false, siblings, position});
}

__KC_DEVICE coalesced_group __split(const thread_group &parent, unsigned size) {
    unsigned siblings = (parent.__size + size - 1) / size, position = parent.__rank / size;
    if (!parent.__is_run)
        return __of_lanes(__match_any_sync(parent.__lanes, position), siblings, position);
    unsigned rank = parent.__rank % size;
    unsigned lanes =
        size > warpSize ? 0 : ~0u >> (warpSize - size) << (__kernelcast::lane() - rank);
    return coalesced_group({size, rank, lanes, true, siblings, position});
}

__KC_STATIC(coalesced_group, coalesced_threads, __of_lanes(__activemask(), 1, 0))

__KC_DEVICE coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
    __kc_assert(size <= warpSize && __popc(size) == 1,
                "a tile's size at run time must be a power of two, up to 32");
    return __split(parent, size);
}

__KC_DEVICE thread_group tiled_partition(const thread_group &parent, unsigned size) {
    return tiled_partition(coalesced_group(parent), size);
}

template <unsigned _Size, class _Parent>
__KC_DEVICE thread_block_tile<_Size, _Parent> tiled_partition(const _Parent &parent) {
    return thread_block_tile<_Size, _Parent>(__split(parent, _Size));
}

__KC_STATIC(thread_block_tile<1>, this_thread, tiled_partition<1>(thread_block()))

/* The parts are numbered in the order of their first members. */
template <class _Label>
__KC_DEVICE coalesced_group labeled_partition(const coalesced_group &parent, _Label label) {
    unsigned lanes = __match_any_sync(parent.__lanes, label), first = lanes & -lanes;
    unsigned firsts = __ballot_sync(parent.__lanes, first >> __kernelcast::lane() == 1);
    return __of_lanes(lanes, __popc(firsts), __popc(firsts & (first - 1)));
}

__KC_DEVICE coalesced_group binary_partition(const coalesced_group &parent, bool condition) {
    return __of_lanes(__match_any_sync(parent.__lanes, condition), 2, condition);
}

/* ---- Members as functions ---- */

#define __KC_FORWARD(name, member)                                           \
    template <class _Group>                                                  \
    __KC_DEVICE auto name(const _Group &group) -> decltype(group.member()) { \
        return group.member();                                               \
    }
__KC_FORWARD(sync, sync)
__KC_FORWARD(synchronize, sync)
__KC_FORWARD(thread_rank, thread_rank)
__KC_FORWARD(group_size, size)
__device__ void sync(const grid_group &) __KC_LACKS("a barrier across the grid");

} // namespace cooperative_groups

#undef __KC_FORWARD
#undef __KC_MEMBER
#undef __KC_GETTER
#undef __KC_STATIC

#endif
#endif
