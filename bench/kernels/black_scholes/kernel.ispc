/* The prices of European calls and puts. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float spot[], uniform const float strike[], \
    uniform const float years[], uniform float calls[], uniform float puts[], uniform float rate, \
    uniform float volatility, uniform int options

static inline float normal(float d) {
    float k = 1 / (1 + 0.2316419f * abs(d));
    float series = (1.330274429f * k - 1.821255978f) * k + 1.781477937f;
    series = ((series * k - 0.356563782f) * k + 0.31938153f) * k;
    /* The fast library's exp gives nonsense where it should underflow. */
    float tail = series * exp(max(-0.5f * d * d, -80.0f)) * 0.39894228f;
    return d > 0 ? 1 - tail : tail;
}

task void part(PARAMETERS) {
    foreach (i = SHARE(options)) {
        float now = spot[i], time = years[i];
        float spread = volatility * sqrt(time);
        float d = (log(now / strike[i]) + (rate + 0.5f * volatility * volatility) * time) / spread;
        float owed = strike[i] * exp(-rate * time);
        float first = normal(d), second = normal(d - spread);
        calls[i] = now * first - owed * second;
        puts[i] = owed * (1 - second) - now * (1 - first);
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(spot, strike, years, calls, puts, rate, volatility, options);
}
