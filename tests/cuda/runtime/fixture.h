/* What the tests of the runtime share. */
#ifndef TESTS_CUDA_RUNTIME_FIXTURE_H
#define TESTS_CUDA_RUNTIME_FIXTURE_H

#ifdef __cplusplus
extern "C" {
#endif

#include "tests/harness.h"

#include "cuda_runtime_api.h"

#define EXPECT_SUCCESS(call) EXPECT_INT(call, 0)

/* The call fails so, and that is the last error until it is read. */
#define EXPECT_REFUSED(call, error)                                  \
    (EXPECT_INT(call, error), EXPECT_INT(cudaGetLastError(), error), \
     EXPECT_SUCCESS(cudaGetLastError()))

/* Device memory that holds 0, 1, 2 and so on. */
int *device_iota(int count);

int device_read(const int *element);

/* Holds a stream up with a host function, until it is opened. */
void gate_close(cudaStream_t stream);
void gate_open(void);

/* Gathers what is written to standard output or error. The text lasts until the next capture. */
void capture_start(int descriptor);
const char *capture_end(void);

#ifdef __cplusplus
}
#endif

#endif
