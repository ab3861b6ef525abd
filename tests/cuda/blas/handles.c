/* cuBLAS's handles, copies, refusals and order in a stream. */
#include "tests/cuda/blas/operands.h"

#include <dlfcn.h>
#include <semaphore.h>
#include <string.h>

#define EXPECT_INVALID(status) EXPECT_INT(status, CUBLAS_STATUS_INVALID_VALUE)

static const float zero = 0, one = 1;

static cublasHandle_t new_handle(void) {
    cublasHandle_t handle = NULL;
    EXPECT_SUCCESS(cublasCreate(&handle));
    return handle;
}

/* It is the first test. */
static void a_handle_keeps_its_settings_and_opens_no_library(void) {
    cublasHandle_t handle = new_handle();
    cudaStream_t stream, got_stream;
    cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_DEVICE;
    cublasMath_t math_mode = CUBLAS_PEDANTIC_MATH;
    EXPECT_SUCCESS(cublasGetStream(handle, &got_stream) ||
                   cublasGetPointerMode(handle, &pointer_mode) ||
                   cublasGetMathMode(handle, &math_mode));
    EXPECT(!got_stream && pointer_mode == CUBLAS_POINTER_MODE_HOST &&
           math_mode == CUBLAS_DEFAULT_MATH);
    EXPECT_SUCCESS(cudaStreamCreate(&stream) || cublasSetStream(handle, stream) ||
                   cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE) ||
                   cublasSetMathMode(handle, 3 | 16));
    EXPECT_INVALID(cublasSetPointerMode(handle, 2));
    EXPECT_INVALID(cublasSetMathMode(handle, 4));
    EXPECT_INVALID(cublasGetStream(handle, NULL));
    EXPECT_SUCCESS(cublasGetStream(handle, &got_stream) ||
                   cublasGetPointerMode(handle, &pointer_mode) ||
                   cublasGetMathMode(handle, &math_mode));
    EXPECT(got_stream == stream && pointer_mode == CUBLAS_POINTER_MODE_DEVICE && math_mode == 19);
    int version = 0;
    EXPECT(!cublasGetVersion(handle, &version) && version == 120000);
    EXPECT_SUCCESS(cublasDestroy(handle) || cudaStreamDestroy(stream));
    EXPECT(!dlopen("libblas.so.3", RTLD_LAZY | RTLD_NOLOAD));
    EXPECT(!dlopen("libclblast.so.1", RTLD_LAZY | RTLD_NOLOAD));
}

static void statuses_have_words(void) {
    EXPECT_TEXT(cublasGetStatusName(7), "CUBLAS_STATUS_INVALID_VALUE");
    EXPECT_TEXT(cublasGetStatusName(16), "CUBLAS_STATUS_LICENSE_ERROR");
    EXPECT_TEXT(cublasGetStatusString(3), "out of memory");
    EXPECT_TEXT(cublasGetStatusName(2), "unknown status");
    EXPECT_TEXT(cublasGetStatusString(17), "unknown status");
}

static void vectors_and_matrices_cross_with_their_steps(void) {
    char text[] = "............";
    void *memory = NULL;
    EXPECT_SUCCESS(cudaMalloc(&memory, 12) || cublasSetVector(12, 1, text, 1, memory, 1));
    EXPECT_SUCCESS(cublasSetVector(2, 2, "ab--cd", 2, memory, 5));
    EXPECT_SUCCESS(cublasSetMatrixAsync(2, 2, 1, "12-34", 3, (char *)memory + 3, 4, NULL));
    EXPECT_SUCCESS(cublasGetMatrix(3, 2, 2, memory, 3, text, 3));
    EXPECT_TEXT(text, "ab.12..34.cd");
    EXPECT_SUCCESS(cublasGetVectorAsync(3, 1, memory, 4, text, 2, NULL) || cudaDeviceSynchronize());
    EXPECT_TEXT(text, "ab214..34.cd");
    EXPECT_SUCCESS(cublasGetVector(0, 4, NULL, 1, NULL, 1));
    EXPECT_INVALID(cublasSetVector(2, 1, text, 0, memory, 1));
    EXPECT_INVALID(cublasGetVector(2, 0, memory, 1, text, 1));
    EXPECT_INVALID(cublasSetMatrix(3, 2, 1, text, 2, memory, 3));
    EXPECT_INT(cublasGetVector(2, 1, memory, 12, text, 1), CUBLAS_STATUS_MAPPING_ERROR);
    EXPECT_INT(cudaGetLastError(), cudaErrorInvalidValue);
    EXPECT_SUCCESS(cudaFree(memory));
}

static void wrong_arguments_are_refused(void) {
    cublasHandle_t h = new_handle();
    operand o = operand_new(0, 16);
    float *p = o.device, result;
    const cublasOperation_t n = CUBLAS_OP_N, t = CUBLAS_OP_T;
    EXPECT_INT(cublasSscal(NULL, 0, &one, p, 1), CUBLAS_STATUS_NOT_INITIALIZED);
    EXPECT_INT(cublasSdot(NULL, 4, p, 1, p, 1, &result), CUBLAS_STATUS_NOT_INITIALIZED);
    EXPECT_INT(cublasSetStream(NULL, NULL), CUBLAS_STATUS_NOT_INITIALIZED);
    EXPECT_INT(cublasDestroy(NULL), CUBLAS_STATUS_NOT_INITIALIZED);
    EXPECT_INVALID(cublasSgemm(h, 3, n, 2, 2, 2, &one, p, 2, p, 2, &one, p, 2));
    EXPECT_INVALID(cublasSgemm(h, n, n, 0, 2, -1, &one, p, 2, p, 2, &one, p, 2));
    EXPECT_INVALID(cublasSgemm(h, t, n, 2, 2, 3, &one, p, 2, p, 3, &one, p, 2));
    EXPECT_INVALID(cublasSgemm(h, n, t, 2, 3, 2, &one, p, 2, p, 2, &one, p, 2));
    EXPECT_INVALID(cublasSgemm(h, n, n, 0, 2, 2, &one, p, 1, p, 2, &one, p, 0));
    EXPECT_INVALID(cublasSgemm(h, n, n, 2, 2, 2, &one, p, 2, p, 2, NULL, p, 2));
    EXPECT_INVALID(cublasSgemv(h, t, 3, 2, &one, p, 2, p, 1, &one, p, 1));
    EXPECT_INVALID(cublasSgemv(h, n, 2, 2, &one, p, 2, p, 0, &one, p, 1));
    EXPECT_INVALID(cublasSgemv(h, n, 2, 2, &one, p, 2, p, 1, &one, p, 0));
    EXPECT_INVALID(cublasSdot(h, 4, p, 1, p, 1, NULL));

    /* Each of these reaches one element too far. */
    EXPECT_INVALID(cublasSgemm(h, n, n, 2, 2, 2, &one, p, 15, p, 2, &one, p, 2));
    EXPECT_INVALID(cublasSgemm(h, n, t, 2, 2, 2, &one, p, 2, p + 13, 2, &one, p, 2));
    EXPECT_INVALID(cublasSgemm(h, n, n, 2, 2, 2, &one, p, 2, p, 2, &one, p + 12, 3));
    EXPECT_INVALID(cublasSgemv(h, t, 3, 2, &one, p, 3, p, -8, &one, p, 1));
    EXPECT_INVALID(cublasSgemv(h, n, 3, 2, &one, p, 3, p, 1, &one, p + 14, 1));
    EXPECT_INVALID(cublasSaxpy(h, 5, &one, p, 1, p, 4));
    EXPECT_INVALID(cublasSscal(h, 17, &zero, p, 1));
    EXPECT_INVALID(cublasSdot(h, 1, p, 1, p + 16, 1, &result));

    EXPECT_INVALID(cublasScopy(h, INT32_MAX, p, INT32_MIN, p, 0));
    EXPECT_INVALID(cublasScopy(h, 1, &one, 1, p, 1));
    EXPECT_INVALID(cublasSscal(h, 1, &zero, (void *)((char *)o.device + 2), 1));
    EXPECT_SUCCESS(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE));
    EXPECT_INVALID(cublasSscal(h, 1, &zero, p, 1));
    EXPECT_INVALID(cublasSdot(h, 1, p, 1, p, 1, &result));
    EXPECT_SUCCESS(cublasDestroy(h) || cudaGetLastError());
    EXPECT_TWINS(o);
}

static void calls_with_nothing_to_do_need_no_operands(void) {
    cublasHandle_t h = new_handle();
    operand o = operand_new(0, 4);
    float *p = o.device, result = 1;
    const cublasOperation_t n = CUBLAS_OP_N;
    EXPECT_SUCCESS(cublasSgemm(h, n, n, 2, 0, 2, &one, NULL, 2, NULL, 2, &zero, NULL, 2));
    EXPECT_SUCCESS(cublasSgemm(h, n, n, 2, 2, 2, &zero, NULL, 2, NULL, 2, &one, p, 2));
    EXPECT_SUCCESS(cublasSgemv(h, n, 4, 0, &one, NULL, 4, NULL, 1, &zero, p, 1));
    EXPECT_SUCCESS(cublasSaxpy(h, -1, &one, NULL, 1, NULL, 1));
    EXPECT_SUCCESS(cublasScopy(h, 0, NULL, 1, NULL, 1));
    EXPECT(!cublasSdot(h, -1, NULL, 1, NULL, 1, &result) && result == 0);
    EXPECT_SUCCESS(cublasDestroy(h));
    EXPECT_TWINS(o);
}

static void wait_at(void *gate) {
    sem_wait(gate);
}

static void calls_wait_their_turn_with_the_factors_of_their_time(void) {
    cublasHandle_t handle = new_handle();
    cudaStream_t stream;
    sem_t gate;
    sem_init(&gate, 0, 0);
    float *managed = NULL, factor = 3, result = 0;
    operand x = operand_new(0, 2);
    operand_fill(&x, 1);
    EXPECT_SUCCESS(cudaMallocManaged((void **)&managed, 2 * sizeof(float), cudaMemAttachGlobal));
    managed[0] = 1, managed[1] = 2;
    EXPECT_SUCCESS(cudaStreamCreate(&stream) || cublasSetStream(handle, stream) ||
                   cudaLaunchHostFunc(stream, wait_at, &gate));
    EXPECT_SUCCESS(cublasSaxpy(handle, 2, &factor, x.device, 1, managed, 1));
    factor = 2;
    EXPECT_SUCCESS(cublasSscal(handle, 2, &factor, managed, 1));
    factor = 0;
    EXPECT(managed[0] == 1 && cudaStreamQuery(stream) == cudaErrorNotReady);
    sem_post(&gate);
    EXPECT_SUCCESS(cublasSdot(handle, 2, managed, 1, x.device, 1, &result));
    EXPECT(result == 18 && managed[0] == 8 && managed[1] == 10);
    EXPECT_SUCCESS(cublasDestroy(handle) || cudaStreamDestroy(stream) || cudaFree(managed));
    EXPECT_TWINS(x);
}

TEST_MAIN(TEST(a_handle_keeps_its_settings_and_opens_no_library), TEST(statuses_have_words),
          TEST(vectors_and_matrices_cross_with_their_steps), TEST(wrong_arguments_are_refused),
          TEST(calls_with_nothing_to_do_need_no_operands),
          TEST(calls_wait_their_turn_with_the_factors_of_their_time))
