/* Reductions over a tile or a coalesced group. Every member gets the result. */
#ifndef KERNELCAST_COOPERATIVE_GROUPS_REDUCE_H
#define KERNELCAST_COOPERATIVE_GROUPS_REDUCE_H
#ifdef __CUDA__

#include "scan.h"

namespace cooperative_groups {

template <class _Type, class _Combine>
__KC_DEVICE _Type reduce(const coalesced_group &group, _Type value, _Combine combine) {
    return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

} // namespace cooperative_groups

#endif
#endif
