/* The GROUP steps that move values between lanes. The batch is the group. */
#include "vm/interpreter/batch.h"

#include <string.h>

/* The active lanes of one subgroup, or of the whole group, by rank. */
typedef struct team {
    uint32_t count;
    uint16_t lanes[VM_MAX_LANES];
} team;

/* Finds the team of `size` lanes that has the first active lane at or after `lane`. */
static bool find_team(const vm_batch *batch, uint32_t lane, uint32_t size, team *found) {
    lane = vm_mask_next(&batch->active, lane);
    uint32_t end = (lane / size + 1) * size;
    for (found->count = 0; lane < end && lane <= batch->last; lane++)
        if (vm_mask_has(&batch->active, lane))
            found->lanes[found->count++] = (uint16_t)lane;
    return found->count > 0;
}

static uint64_t ballot(const team *members, const vm_value *condition) {
    uint64_t bits = 0;
    for (uint32_t rank = 0; rank < members->count; rank++) {
        uint32_t lane = members->lanes[rank];
        bits |= vm_lane_bits(condition, sizeof(bool), lane) << lane % VM_SUBGROUP;
    }
    return bits;
}

/* The lane whose value a shuffle or a read gives to `lane`. */
static uint32_t source_of(const vm_batch *batch, kernel_op op, const team *members, uint32_t lane,
                          uint64_t wanted) {
    if (op != KERNEL_OP_SHUFFLE)
        return wanted < members->count ? members->lanes[wanted] : lane;
    uint32_t source = lane - lane % VM_SUBGROUP + (uint32_t)wanted;
    return wanted < VM_SUBGROUP && vm_mask_has(&batch->active, source) ? source : lane;
}

static void run_team(const vm_batch *batch, kernel_op op, const team *members,
                     const vm_value *operands, unsigned char *result, size_t size) {
    uint64_t bits = op == KERNEL_OP_BALLOT ? ballot(members, operands) : members->count;
    for (uint32_t rank = 0; rank < members->count; rank++) {
        uint32_t lane = members->lanes[rank];
        switch (op) {
        case KERNEL_OP_SUBGROUP_RANK:
        case KERNEL_OP_GROUP_RANK: bits = rank; break;
        case KERNEL_OP_SHUFFLE:
        case KERNEL_OP_SUBGROUP_READ:
        case KERNEL_OP_GROUP_READ: {
            uint64_t wanted = vm_lane_bits(&operands[1], sizeof wanted, lane);
            bits = vm_lane_bits(&operands[0], size, source_of(batch, op, members, lane, wanted));
            break;
        }
        default: break;
        }
        vm_copy_element(result + lane * size, &bits, size);
    }
}

/* The results that need no lanes. */
static bool find_ramp(const vm_batch *batch, kernel_op op, vm_value *ramp) {
    if (op == KERNEL_OP_GROUP_COUNT)
        *ramp = vm_uniform(vm_mask_count(&batch->active));
    else if (op == KERNEL_OP_GROUP_RANK && batch->dense)
        *ramp = (vm_value){.base = -(uint64_t)batch->first, .slope = 1};
    else
        return false;
    return true;
}

void vm_run_group(vm_batch *batch, const vm_step *step) {
    kernel_op op = step->op;
    int arity = vm_arity(op);
    vm_value *operands = batch->top - arity, result = {0};
    if (!find_ramp(batch, op, &result)) {
        kernel_type type = arity == 2 ? step->type.element : arity ? KERNEL_U32 : KERNEL_I64;
        bool whole = op == KERNEL_OP_GROUP_RANK || op == KERNEL_OP_GROUP_READ;
        result.lanes = vm_new_lanes(batch, batch->sizes[type]);
        team members;
        for (uint32_t lane = 0;
             result.lanes && find_team(batch, lane, whole ? VM_MAX_LANES : VM_SUBGROUP, &members);
             lane = members.lanes[members.count - 1] + 1U)
            run_team(batch, op, &members, operands, result.lanes->bytes, batch->sizes[type]);
    }
    vm_drop_to(batch, operands);
    vm_push(batch, result);
}
