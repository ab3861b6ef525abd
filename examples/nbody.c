/* Lets a cloud of stars collapse under its own gravity, all in one launch, and checks that the
 * energy it gains in motion is what it loses in height. */
#include "example.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SOFTENING 0.1
#define TIME_STEP 0.01

typedef struct cloud {
    int count;
    float *position, *velocity; /* all the x, then all the y, then all the z */
    float *mass;
} cloud;

static double kinetic_energy(const cloud *stars) {
    double sum = 0;
    for (int i = 0; i < 3 * stars->count; i++)
        sum += 0.5 * stars->mass[i % stars->count] * stars->velocity[i] * stars->velocity[i];
    return sum;
}

static double potential_energy(const cloud *stars) {
    double sum = 0;
    for (int i = 0; i < stars->count; i++)
        for (int j = 0; j < i; j++) {
            double squared = SOFTENING * SOFTENING;
            for (int row = 0; row < 3 * stars->count; row += stars->count) {
                double apart = stars->position[row + i] - stars->position[row + j];
                squared += apart * apart;
            }
            sum -= stars->mass[i] * stars->mass[j] / sqrt(squared);
        }
    return sum;
}

static double report_energy(const char *when, const cloud *stars) {
    double kinetic = kinetic_energy(stars), potential = potential_energy(stars);
    printf("%s: kinetic %.5f, potential %.5f, total %.5f\n", when, kinetic, potential,
           kinetic + potential);
    return kinetic + potential;
}

static void simulate(const cloud *stars, int steps) {
    int count = stars->count;
    kernel_instance *kernel = example_load(KERNEL_FOLDER "/nbody.kca");
    example_check(kernel_bind_array(kernel, "position",
                                    kernel_view_2d(KERNEL_F32, stars->position, 3, count)));
    example_check(kernel_bind_array(kernel, "velocity",
                                    kernel_view_2d(KERNEL_F32, stars->velocity, 3, count)));
    example_check(
        kernel_bind_array(kernel, "mass", kernel_view_1d(KERNEL_F32, stars->mass, count)));
    example_check(kernel_bind_float(kernel, "softening", SOFTENING));
    example_check(kernel_bind_float(kernel, "dt", TIME_STEP));
    example_check(kernel_bind_int(kernel, "steps", steps));
    example_run(kernel, kernel_range_1d(count), 2 * steps + 1);
    kernel_free(kernel);
}

int main(int argc, char **argv) {
    example_usage(argc, argv, 0, 2, "[BODIES [STEPS]]");
    int count = example_count(argc, argv, 1, 2048, 1000000);
    int steps = example_count(argc, argv, 2, 50, 1000000);
    cloud stars = {
        .count = count,
        .position = example_zeros((size_t)count, sizeof(float[3])),
        .velocity = example_zeros((size_t)count, sizeof(float[3])),
        .mass = example_zeros((size_t)count, sizeof(float)),
    };
    for (int i = 0; i < 3 * count; i++)
        stars.position[i] = (float)example_random(-1, 1);
    for (int i = 0; i < count; i++)
        stars.mass[i] = (float)(example_random(0.5, 1.5) / count);

    double before = report_energy("before", &stars);
    simulate(&stars, steps);
    double after = report_energy("after", &stars);
    bool conserved = fabs(after - before) <= 0.01 * fabs(before);
    printf("energy is %s to within 1%%\n", conserved ? "conserved" : "not conserved");
    free(stars.position);
    free(stars.velocity);
    free(stars.mass);
    return !conserved;
}
