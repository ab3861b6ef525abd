/* A histogram of values, some of which fall outside its bins. */
kernel void bin_counts(global const float *restrict values, global int *restrict counts, float low,
                       float width, int bins) {
    int place = (int)floor((values[get_global_id(0)] - low) / width);
    if (place >= 0 && place < bins)
        atomic_inc(&counts[place]);
}
