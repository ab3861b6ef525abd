/* For each seed, how many of its random points fall inside the unit circle. */
static uint xorshift(uint state) {
    state ^= state << 13;
    state ^= state >> 17;
    return state ^ state << 5;
}

static float fraction(uint bits) {
    return (int)(bits >> 8) * 0x1p-24f;
}

kernel void monte_carlo(global const uint *restrict seeds, global int *restrict hits, int samples) {
    size_t i = get_global_id(0);
    uint state = seeds[i];
    int inside = 0;
    for (int sample = 0; sample < samples; sample++) {
        state = xorshift(state);
        float x = fraction(state);
        state = xorshift(state);
        float y = fraction(state);
        inside += x * x + y * y < 1;
    }
    hits[i] = inside;
}
