/* A fixed-point filter on 16-bit sound, with saturation. */
kernel void fir(global const short *restrict signal, global const short *restrict taps,
                global short *restrict out, int length) {
    size_t i = get_global_id(0);
    int sum = 0;
    for (int k = 0; k < length; k++)
        sum += taps[k] * signal[i + k];
    out[i] = convert_short_sat(sum >> 13);
}
