/* An inclusive prefix sum in one pass, by decoupled look-back. OpenCL 1.2 starts groups in no set
 * order, so each takes its place from a counter; and it has no scan, acquire or release, so those
 * are spelt out. */
enum { GROUP = 256, EACH = 8 };
enum { UNKNOWN, OWN_TOTAL, WHOLE_TOTAL };

void publish(volatile global int *states, volatile global int *totals, int group, int state,
             int total) {
    totals[(state - 1) * get_num_groups(0) + group] = total;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(&states[group], state);
}

int look_back(volatile global int *states, volatile global int *totals, int group) {
    int sum = 0, state = UNKNOWN;
    while (group > 0 && state != WHOLE_TOTAL) {
        group--;
        do
            state = states[group];
        while (state == UNKNOWN);
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        sum += totals[(state - 1) * get_num_groups(0) + group];
    }
    return sum;
}

int group_scan(local int *scratch, int value) {
    int me = get_local_id(0);
    for (int distance = 1; distance < GROUP; distance *= 2) {
        scratch[me] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me >= distance)
            value += scratch[me - distance];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return value;
}

kernel void prefix_sum(global const int *restrict values, global int *restrict sums,
                       volatile global int *states, volatile global int *totals,
                       volatile global int *started, int length) {
    local int scratch[GROUP], group, before_group;
    int me = get_local_id(0), mine[EACH] = {0}, own = 0;
    if (me == 0)
        group = atomic_inc(started);
    barrier(CLK_LOCAL_MEM_FENCE);

    int first = (group * GROUP + me) * EACH, count = length - first;
    if (count >= EACH)
        vstore8(vload8(0, values + first), 0, mine);
    else
        for (int k = 0; k < count; k++)
            mine[k] = values[first + k];
    for (int k = 0; k < EACH; k++)
        own += mine[k];
    int through = group_scan(scratch, own);

    if (me == GROUP - 1) {
        publish(states, totals, group, OWN_TOTAL, through);
        before_group = look_back(states, totals, group);
        publish(states, totals, group, WHOLE_TOTAL, before_group + through);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    int sum = before_group + through - own;
    for (int k = 0; k < EACH; k++) {
        sum += mine[k];
        mine[k] = sum;
    }
    if (count >= EACH)
        vstore8(vload8(0, mine), 0, sums + first);
    else
        for (int k = 0; k < count; k++)
            sums[first + k] = mine[k];
}
