/* Host functions that between them take every scalar type, in registers and on the stack. */
#include "tests/random/host.h"

#include "tests/random/chance.h"

#include <stdatomic.h>

static _Atomic uint64_t digest;

static uint64_t record(const uint64_t *arguments, size_t count) {
    uint64_t mixed = count;
    for (size_t i = 0; i < count; i++)
        mixed = chance_start(mixed, arguments[i]).state;
    atomic_fetch_add(&digest, mixed);
    return mixed;
}

uint64_t host_take_digest(void) {
    return atomic_exchange(&digest, 0);
}

static void host_note(uint64_t a) {
    record(&a, 1);
}

static int8_t host_narrow(int8_t a, uint16_t b) {
    return (int8_t)record((uint64_t[]){(uint64_t)a, b}, 2);
}

static bool host_test(bool a, int32_t b) {
    return record((uint64_t[]){a, (uint64_t)b}, 2) & 1;
}

static float host_scale(double a, float b) {
    uint64_t bits[] = {vm_float_bits(KERNEL_F64, a), vm_float_bits(KERNEL_F32, b)};
    return (float)(record(bits, 2) % 1000) / 8;
}

static int64_t host_many(uint8_t a, int16_t b, uint32_t c, int64_t d, uint8_t e, int32_t f,
                         int8_t g, int16_t h) {
    int64_t all[] = {a, b, c, d, e, f, g, h};
    return (int64_t)record((const uint64_t *)all, COUNT_OF(all));
}

#define HOST(function, result, ...)                            \
    {                                                          \
        #function, (kernel_host_function)(function), result, { \
            __VA_ARGS__                                        \
        }                                                      \
    }

const host_function host_functions[HOST_FUNCTIONS] = {
    HOST(host_note, 0, KERNEL_U64),
    HOST(host_narrow, KERNEL_I8, KERNEL_I8, KERNEL_U16),
    HOST(host_test, KERNEL_BOOL, KERNEL_BOOL, KERNEL_I32),
    HOST(host_scale, KERNEL_F32, KERNEL_F64, KERNEL_F32),
    HOST(host_many, KERNEL_I64, KERNEL_U8, KERNEL_I16, KERNEL_U32, KERNEL_I64, KERNEL_U8,
         KERNEL_I32, KERNEL_I8, KERNEL_I16),
};
