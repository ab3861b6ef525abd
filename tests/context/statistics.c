/* Whether the streams have their distributions, and are independent of each other. The seeds are
 * fixed, and a true sample would pass each check at least 99,999 times in 100,000. */
#include "tests/context/reference.h"
#include "tests/harness.h"

#include <math.h>
#include <stdlib.h>

enum { COUNT = 1 << 17, FILLS = 3, STREAMS = 2 * FILLS };

static const double most_deviations = 4.5, most_kolmogorov = 2.5;

static void sample(double *out, kernel_type type, kernel_fill fill, uint64_t seed) {
    static double drawn[COUNT];
    kernel_context *context = kernel_context_create("cpu", type, seed);
    EXPECT_OK(kernel_context_fill(context, kernel_view_1d(type, drawn, COUNT), fill));
    for (size_t i = 0; i < COUNT; i++)
        out[i] = element_value(type, (char *)drawn + i * kernel_type_size(type));
    kernel_context_free(context);
}

static double share_below(kernel_fill fill, double x) {
    return fill == KERNEL_UNIFORM ? x : fill == KERNEL_NORMAL ? erfc(-x / sqrt(2)) / 2 : -expm1(-x);
}

static double moment(kernel_fill fill, int k) {
    if (fill == KERNEL_NORMAL)
        return k % 2 ? 0 : tgamma(k + 1) / tgamma(0.5 * k + 1) / exp2(0.5 * k);
    return fill == KERNEL_UNIFORM ? 1.0 / (k + 1) : tgamma(k + 1);
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void expect_moments(const double *x, kernel_fill fill) {
    for (int k = 1; k <= 4; k++) {
        double sum = 0, variance = moment(fill, 2 * k) - pow(moment(fill, k), 2);
        for (int i = 0; i < COUNT; i++)
            sum += pow(x[i], k);
        EXPECT(fabs(sum / COUNT - moment(fill, k)) < most_deviations * sqrt(variance / COUNT));
    }
}

static void expect_kolmogorov_smirnov(double *x, kernel_fill fill) {
    qsort(x, COUNT, sizeof *x, ascending);
    double distance = 0;
    for (int i = 0; i < COUNT; i++) {
        double share = share_below(fill, x[i]);
        distance = fmax(distance, fmax(share - (double)i / COUNT, (i + 1.0) / COUNT - share));
    }
    EXPECT(distance * sqrt(COUNT) < most_kolmogorov);
}

static void each_stream_has_its_distribution(void) {
    static double x[COUNT];
    for (int s = 0; s < STREAMS; s++) {
        sample(x, KERNEL_F32 + s / FILLS, KERNEL_UNIFORM + s % FILLS, 2026);
        expect_moments(x, KERNEL_UNIFORM + s % FILLS);
        expect_kolmogorov_smirnov(x, KERNEL_UNIFORM + s % FILLS);
    }
}

/* Of uniform numbers, and of their distances from the middle, in which a shared radius shows. */
static void expect_uncorrelated(const double *x, const double *y, int count) {
    double plain = 0, folded = 0;
    for (int i = 0; i < count; i++) {
        plain += 12 * (x[i] - 0.5) * (y[i] - 0.5);
        folded += 48 * (fabs(x[i] - 0.5) - 0.25) * (fabs(y[i] - 0.5) - 0.25);
    }
    EXPECT(fabs(plain) < most_deviations * sqrt(count));
    EXPECT(fabs(folded) < most_deviations * sqrt(count));
}

static void neighbours_streams_and_seeds_are_uncorrelated(void) {
    static double shares[STREAMS + 1][COUNT]; /* the last is the first, with the next seed */
    for (int s = 0; s <= STREAMS; s++) {
        kernel_fill fill = KERNEL_UNIFORM + s % FILLS;
        sample(shares[s], KERNEL_F32 + s / FILLS % 2, fill, s / STREAMS);
        for (int i = 0; i < COUNT; i++)
            shares[s][i] = share_below(fill, shares[s][i]);
        for (int lag = 1; lag <= 4; lag++)
            expect_uncorrelated(shares[s], shares[s] + lag, COUNT - lag);
        for (int other = 0; other < s; other++)
            expect_uncorrelated(shares[s], shares[other], COUNT);
    }
}

TEST_MAIN(TEST(each_stream_has_its_distribution),
          TEST(neighbours_streams_and_seeds_are_uncorrelated))
