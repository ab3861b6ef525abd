/* The kilometres from one place on Earth to each of many. */
kernel void haversine(global const double *restrict latitudes,
                      global const double *restrict longitudes, global double *restrict out,
                      double latitude, double longitude) {
    size_t i = get_global_id(0);
    double here = radians(latitude), there = radians(latitudes[i]);
    double north = sin((there - here) / 2), east = sin(radians(longitudes[i] - longitude) / 2);
    out[i] = 2 * 6371 * asin(sqrt(north * north + cos(here) * cos(there) * east * east));
}
