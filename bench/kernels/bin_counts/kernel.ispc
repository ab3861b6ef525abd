/* A histogram of values, some of which fall outside its bins. Each task has bins of its own. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float values[], uniform int counts[], uniform float low, \
    uniform float width, uniform int bins, uniform int n

task void part(PARAMETERS) {
    uniform int *uniform own = uniform new uniform int[bins];
    foreach (place = 0 ... bins)
        own[place] = 0;
    foreach (i = SHARE(n)) {
        int place = (int)floor((values[i] - low) / width);
        uniform int places[programCount], count = 0;
        if (place >= 0 && place < bins)
            count = packed_store_active(places, place);
        for (uniform int k = 0; k < count; k++)
            own[places[k]]++;
    }
    for (uniform int place = 0; place < bins; place++)
        atomic_add_global(&counts[place], own[place]);
    delete[] own;
}

export void run(PARAMETERS) {
    launch[TASKS] part(values, counts, low, width, bins, n);
}
