/* Bitonic sort, with one item for each pair of keys. The host picks the kernel for each step. */
enum { GROUP = 256, TILE = 2 * GROUP };

uint lower_place(uint pair, uint stride) {
    return 2 * pair - (pair & (stride - 1));
}

int2 in_order(int a, int b, uint run) {
    bool up = (2 * get_global_id(0) & run) == 0;
    return up ? (int2)(min(a, b), max(a, b)) : (int2)(max(a, b), min(a, b));
}

void local_steps(local int *tile, uint run, uint stride) {
    for (; stride > 0; stride /= 2) {
        uint at = lower_place(get_local_id(0), stride);
        int2 pair = in_order(tile[at], tile[at + stride], run);
        tile[at] = pair.x;
        tile[at + stride] = pair.y;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

void load_tile(local int *tile, global const int *keys) {
    size_t me = get_local_id(0), at = get_group_id(0) * TILE + me;
    tile[me] = keys[at];
    tile[me + GROUP] = keys[at + GROUP];
    barrier(CLK_LOCAL_MEM_FENCE);
}

void store_tile(local const int *tile, global int *keys) {
    size_t me = get_local_id(0), at = get_group_id(0) * TILE + me;
    keys[at] = tile[me];
    keys[at + GROUP] = tile[me + GROUP];
}

kernel void sort_tiles(global int *keys) {
    local int tile[TILE];
    load_tile(tile, keys);
    for (uint run = 2; run <= TILE; run *= 2)
        local_steps(tile, run, run / 2);
    store_tile(tile, keys);
}

kernel void global_step(global int *keys, uint run, uint stride) {
    uint at = lower_place(get_global_id(0), stride);
    int2 pair = in_order(keys[at], keys[at + stride], run);
    keys[at] = pair.x;
    keys[at + stride] = pair.y;
}

kernel void merge_tiles(global int *keys, uint run) {
    local int tile[TILE];
    load_tile(tile, keys);
    local_steps(tile, run, GROUP);
    store_tile(tile, keys);
}
