/* The polynomials P behind the inlined functions, each for f32 and then for f64. */
#ifndef TRANSLATOR_MATHS_SERIES_H
#define TRANSLATOR_MATHS_SERIES_H

typedef struct maths_series {
    int count;
    double terms[19]; /* from the constant up */
} maths_series;

// clang-format off
extern const maths_series
    maths_exp_series[2],      /* e^r = 1 + r P(r), for |r| <= ln 2 / 2 */
    maths_exp2_series[2],     /* 2^r = 1 + r P(r), for |r| <= 1 / 2 */
    maths_expm1_series[2],    /* e^r = 1 + r + r^2 P(r), for |r| <= ln 2 / 2 */
    maths_log_series[2],      /* 2 atanh(s) = 2s + s^3 P(s^2), for |s| <= 0.1716 */
    maths_fine_log_series[2], /* 2 atanh(s / 2) = s + s^3 / 12 + s^5 P(s^2), for |s| <= 0.3432 */
    maths_wide_sin_series[2], /* sin r = r + r^3 P(r^2), for |r| <= pi / 2 */
    maths_sin_series[2],      /* the same for |r| <= pi / 4 */
    maths_cos_series[2],      /* cos r = 1 + r^2 P(r^2), for |r| <= pi / 4 */
    maths_tan_series[2],      /* tan r = r + r^3 P(r^2), for |r| <= pi / 4 */
    maths_atan_series[2],     /* atan x = x + x^3 P(x^2), for |x| <= 1 */
    maths_asin_series[2],     /* asin x = x + x^3 P(x^2), for |x| <= 1 / 2 */
    maths_erf_series[2],      /* erf x = x + x P(x^2), for |x| <= 7 / 8 */
    maths_erf_tail_series[2]; /* erf x = 1 - e^(-x^2 - P(x - 1)), from there to 4 or 6 */
// clang-format on

#endif
