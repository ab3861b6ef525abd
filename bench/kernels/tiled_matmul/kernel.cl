/* out = a b, through tiles in local memory that are padded with zeros past the matrices' edges. */
enum { TILE = 16 };

kernel void tiled_matmul(global const float *restrict a, global const float *restrict b,
                         global float *restrict out, int depth, int side) {
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < depth; start += TILE) {
        a_tile[y][x] = row < side && start + x < depth ? a[row * depth + start + x] : 0;
        b_tile[y][x] = start + y < depth && column < side ? b[(start + y) * side + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < side && column < side)
        out[row * side + column] = sum;
}
