/* Making and comparing operands. */
#include "tests/cuda/blas/operands.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool in_doubles;

static size_t bytes(int count) {
    return (size_t)count * (in_doubles ? sizeof(double) : sizeof(float));
}

number number_of(double value) {
    return in_doubles ? (number){.f64 = value} : (number){.f32 = (float)value};
}

double number_value(number n) {
    return in_doubles ? n.f64 : n.f32;
}

static void upload(const operand *o) {
    int count = o->margin + o->length;
    char *image = malloc(bytes(count));
    for (int i = 0; i < count; i++)
        memcpy(image + bytes(i), FACTOR(o->twin[i - o->margin]), bytes(1));
    EXPECT_SUCCESS(cudaMemcpy((char *)o->device - bytes(o->margin), image, bytes(count),
                              cudaMemcpyHostToDevice));
    free(image);
}

operand operand_new(int margin, int length) {
    static unsigned short seed[3] = {1, 2, 3};
    void *memory = NULL;
    EXPECT_SUCCESS(cudaMalloc(&memory, bytes(margin + length)));
    double *twin = malloc((size_t)(margin + length) * sizeof *twin);
    for (int i = 0; i < margin + length; i++)
        twin[i] = (double)(nrand48(seed) % 17 - 8) / 2;
    operand o = {(char *)memory + bytes(margin), twin + margin, margin, length};
    upload(&o);
    return o;
}

void operand_fill(operand *o, double value) {
    for (int i = 0; i < o->length; i++)
        o->twin[i] = value;
    upload(o);
}

void operand_finish(operand o, const char *file, int line) {
    int count = o.margin + o.length, wrong = 0;
    char *image = calloc(bytes(count), 1), *memory = (char *)o.device - bytes(o.margin);
    double *twin = o.twin - o.margin;
    expect_int(cudaMemcpy(image, memory, bytes(count), cudaMemcpyDeviceToHost), cudaSuccess,
               "the copy back", file, line);
    for (int i = 0; i < count; i++) {
        number n;
        memcpy(&n, image + bytes(i), bytes(1));
        wrong += isnan(twin[i]) ? !isnan(number_value(n)) : number_value(n) != twin[i];
    }
    expect_int(wrong, 0, "the count of wrong elements", file, line);
    EXPECT_SUCCESS(cudaFree(memory));
    free(image);
    free(twin);
}
