/* The kilometres from one place on Earth to each of many. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const double latitudes[], uniform const double longitudes[], \
    uniform double out[], uniform double latitude, uniform double longitude, uniform int n

task void part(PARAMETERS) {
    uniform double degree = 3.141592653589793d / 180;
    uniform double here = latitude * degree;
    uniform double flat = cos(here);
    foreach (i = SHARE(n)) {
        double there = latitudes[i] * degree;
        double north = sin((there - here) / 2);
        double east = sin((longitudes[i] - longitude) * degree / 2);
        out[i] = 2 * 6371 * asin(sqrt(north * north + flat * cos(there) * east * east));
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(latitudes, longitudes, out, latitude, longitude, n);
}
