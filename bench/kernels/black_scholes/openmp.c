/* The prices of European calls and puts. */
#include "bench/openmp.h"

static inline float normal(float d) {
    float k = 1 / (1 + 0.2316419f * fabsf(d));
    float series = (1.330274429f * k - 1.821255978f) * k + 1.781477937f;
    series = ((series * k - 0.356563782f) * k + 0.31938153f) * k;
    float tail = series * expf(-0.5f * d * d) * 0.39894228f;
    return d > 0 ? 1 - tail : tail;
}

void run(const float *restrict spot, const float *restrict strike, const float *restrict years,
         float *restrict calls, float *restrict puts, float rate, float volatility, int options) {
#pragma omp parallel for SIMD
    for (int i = 0; i < options; i++) {
        float now = spot[i], time = years[i], spread = volatility * sqrtf(time);
        float d = (logf(now / strike[i]) + (rate + 0.5f * volatility * volatility) * time) / spread;
        float owed = strike[i] * expf(-rate * time);
        float first = normal(d), second = normal(d - spread);
        calls[i] = now * first - owed * second;
        puts[i] = owed * (1 - second) - now * (1 - first);
    }
}
