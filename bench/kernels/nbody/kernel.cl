/* The softened gravitational pull of all bodies on each. */
kernel void nbody(global const float *restrict x, global const float *restrict y,
                  global const float *restrict z, global const float *restrict mass,
                  global float *restrict ax, global float *restrict ay, global float *restrict az,
                  float softening, int bodies) {
    int i = get_global_id(0);
    float sum_x = 0, sum_y = 0, sum_z = 0;
    for (int j = 0; j < bodies; j++) {
        float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
        float inverse = rsqrt(dx * dx + dy * dy + dz * dz + softening);
        float pull = mass[j] * inverse * inverse * inverse;
        sum_x += dx * pull;
        sum_y += dy * pull;
        sum_z += dz * pull;
    }
    ax[i] = sum_x;
    ay[i] = sum_y;
    az[i] = sum_z;
}
