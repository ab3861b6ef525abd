/* The prices of European calls and puts. */
static float normal(float d) {
    float k = 1 / (1 + 0.2316419f * fabs(d));
    float series = (1.330274429f * k - 1.821255978f) * k + 1.781477937f;
    series = ((series * k - 0.356563782f) * k + 0.31938153f) * k;
    float tail = series * exp(-0.5f * d * d) * 0.39894228f;
    return d > 0 ? 1 - tail : tail;
}

kernel void black_scholes(global const float *restrict spot, global const float *restrict strike,
                          global const float *restrict years, global float *restrict calls,
                          global float *restrict puts, float rate, float volatility) {
    size_t i = get_global_id(0);
    float now = spot[i], time = years[i], spread = volatility * sqrt(time);
    float d = (log(now / strike[i]) + (rate + 0.5f * volatility * volatility) * time) / spread;
    float owed = strike[i] * exp(-rate * time);
    float first = normal(d), second = normal(d - spread);
    calls[i] = now * first - owed * second;
    puts[i] = owed * (1 - second) - now * (1 - first);
}
