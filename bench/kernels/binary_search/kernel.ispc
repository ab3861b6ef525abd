/* Where each query would go in a sorted array. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float keys[], uniform const float queries[], uniform int out[], \
    uniform int length, uniform int n

task void part(PARAMETERS) {
    foreach (i = SHARE(n)) {
        float query = queries[i];
        int low = 0, high = length;
        while (low < high) {
            int middle = (low + high) >> 1;
            if (keys[middle] < query)
                low = middle + 1;
            else
                high = middle;
        }
        out[i] = low;
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(keys, queries, out, length, n);
}
