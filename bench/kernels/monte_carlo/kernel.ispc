/* For each seed, how many of its random points fall inside the unit circle. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const uint32 seeds[], uniform int hits[], uniform int samples, \
    uniform int streams

static inline float draw(uint32 &state) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return (int)(state >> 8) * 0x1p-24f;
}

task void part(PARAMETERS) {
    foreach (i = SHARE(streams)) {
        uint32 state = seeds[i];
        int inside = 0;
        for (uniform int sample = 0; sample < samples; sample++) {
            float x = draw(state);
            float y = draw(state);
            inside += x * x + y * y < 1 ? 1 : 0;
        }
        hits[i] = inside;
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(seeds, hits, samples, streams);
}
