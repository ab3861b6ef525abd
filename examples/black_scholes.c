/* Prices a book of options: library functions, and the fields of records bound as strided views. */
#include "example.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define RATE 0.05
#define VOLATILITY 0.2

typedef struct option {
    float spot, strike, years, call, put;
} option;

static void bind_field(kernel_instance *kernel, const char *name, float *first, int count) {
    kernel_view view = kernel_view_1d(KERNEL_F32, first, count);
    view.stride[0] = sizeof(option);
    example_check(kernel_bind_array(kernel, name, view));
}

/* Whether both prices are within a tenth of a cent of what double precision gives. */
static bool is_right(option o) {
    double spot = o.spot, strike = o.strike, years = o.years;
    double spread = VOLATILITY * sqrt(years), present = strike * exp(-RATE * years);
    double d1 = (log(spot / strike) + (RATE + VOLATILITY * VOLATILITY / 2) * years) / spread;
    double call = (spot * erfc(-d1 / M_SQRT2) - present * erfc((spread - d1) / M_SQRT2)) / 2;
    return fabs(o.call - call) < 1e-3 && fabs(o.put - (call - spot + present)) < 1e-3;
}

int main(int argc, char **argv) {
    example_usage(argc, argv, 0, 1, "[OPTIONS]");
    int count = example_count(argc, argv, 1, 2000000, 100000000);
    option *book = example_zeros((size_t)count, sizeof *book);
    book[0] = (option){.spot = 100, .strike = 100, .years = 1};
    for (int i = 1; i < count; i++) {
        book[i].spot = (float)example_random(50, 150);
        book[i].strike = (float)example_random(50, 150);
        book[i].years = (float)example_random(0.1, 5);
    }

    kernel_instance *kernel = example_load(KERNEL_FOLDER "/black_scholes.kca");
    bind_field(kernel, "spot", &book->spot, count);
    bind_field(kernel, "strike", &book->strike, count);
    bind_field(kernel, "years", &book->years, count);
    bind_field(kernel, "calls", &book->call, count);
    bind_field(kernel, "puts", &book->put, count);
    example_check(kernel_bind_float(kernel, "rate", RATE));
    example_check(kernel_bind_float(kernel, "volatility", VOLATILITY));
    example_run(kernel, kernel_range_1d(count), 1);
    kernel_free(kernel);

    int right = 0;
    for (int i = 0; i < count; i++)
        right += is_right(book[i]);
    printf("spot 100, strike 100, one year: call %.2f, put %.2f\n", book->call, book->put);
    printf("%d of %d options are priced right\n", right, count);
    free(book);
    return right != count;
}
