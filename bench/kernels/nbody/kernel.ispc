/* The softened gravitational pull of all bodies on each. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float x[], uniform const float y[], uniform const float z[], \
    uniform const float mass[], uniform float ax[], uniform float ay[], uniform float az[], \
    uniform float softening, uniform int bodies

task void part(PARAMETERS) {
    foreach (i = SHARE(bodies)) {
        float own_x = x[i], own_y = y[i], own_z = z[i], sum_x = 0, sum_y = 0, sum_z = 0;
        for (uniform int j = 0; j < bodies; j++) {
            float dx = x[j] - own_x, dy = y[j] - own_y, dz = z[j] - own_z;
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
}

export void run(PARAMETERS) {
    launch[TASKS] part(x, y, z, mass, ax, ay, az, softening, bodies);
}
