/* cuBLAS's routines against plain loops. The tests named `unusual_` hold the cases that always run
 * on the pool; on a device, the others need no CBLAS. */
#include "tests/cuda/blas/operands.h"

#include <math.h>
#include <stdlib.h>

static cublasHandle_t handle;

/* Starts the definition of a test that runs in each precision. */
#define BLAS_TEST(name)                        \
    static void name##_once(void);             \
    static void name(void) {                   \
        EXPECT_SUCCESS(cublasCreate(&handle)); \
        for (int i = 0; i < 2; i++) {          \
            in_doubles = i;                    \
            name##_once();                     \
        }                                      \
        EXPECT_SUCCESS(cublasDestroy(handle)); \
    }                                          \
    static void name##_once(void)

static operand new_vector(int margin, int n, int increment) {
    return operand_new(margin, (n - 1) * abs(increment) + 1);
}

static double *element(operand v, int n, int increment, int i) {
    return v.twin + (ptrdiff_t)(increment < 0 ? i + 1 - n : i) * increment;
}

static double blend(double alpha, double sum, double beta, double old) {
    return (alpha != 0 ? alpha * sum : 0) + (beta != 0 ? beta * old : 0);
}

/* ---- Matrices ---- */

typedef struct matrix {
    operand elements;
    int leading;
    cublasOperation_t operation;
} matrix;

/* It has that shape after the operation, and `slack` elements before each column. */
static matrix new_matrix(cublasOperation_t operation, int rows, int columns, int slack) {
    int height = operation ? columns : rows, width = operation ? rows : columns;
    int leading = height + slack + !height;
    return (matrix){operand_new(slack, rows && columns ? (width - 1) * leading + height : 1),
                    leading, operation};
}

static double *entry(matrix a, int row, int column) {
    return a.elements.twin + (a.operation ? row * a.leading + column : column * a.leading + row);
}

/* What must not be read is NaN. */
static void check_gemm(cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k,
                       double alpha, double beta, int slack) {
    matrix a = new_matrix(transa, m, k, slack), b = new_matrix(transb, k, n, 2 * slack);
    matrix c = new_matrix(CUBLAS_OP_N, m, n, 3 * slack);
    if (alpha == 0)
        operand_fill(&a.elements, NAN);
    if (beta == 0)
        operand_fill(&c.elements, NAN);
    EXPECT_SUCCESS(CALL(gemm, handle, transa, transb, m, n, k, FACTOR(alpha), a.elements.device,
                        a.leading, b.elements.device, b.leading, FACTOR(beta), c.elements.device,
                        c.leading));
    for (int i = 0; i < m * n; i++) {
        double sum = 0, *out = entry(c, i % m, i / m);
        for (int term = 0; term < k; term++)
            sum += *entry(a, i % m, term) * *entry(b, term, i / m);
        *out = blend(k ? alpha : 0, sum, beta, *out);
    }
    EXPECT_TWINS(c.elements);
    EXPECT_TWINS(a.elements);
    EXPECT_TWINS(b.elements);
}

BLAS_TEST(gemm) {
    check_gemm(CUBLAS_OP_N, CUBLAS_OP_N, 64, 64, 64, 1, 0, 0);
    check_gemm(CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, 2, 1, 0);
    for (int i = 0; i < 9; i++)
        check_gemm(i / 3, i % 3, 37, 21, 13, -1.5, i % 2 ? 0 : 2, 1);
    check_gemm(CUBLAS_OP_N, CUBLAS_OP_T, 5, 6, 7, 0, 0, 1);
    check_gemm(CUBLAS_OP_T, CUBLAS_OP_N, 5, 6, 7, 0, 1, 1);
    check_gemm(CUBLAS_OP_N, CUBLAS_OP_N, 5, 6, 0, 2, 0, 0);
}

BLAS_TEST(unusual_gemm) {
    check_gemm(CUBLAS_OP_N, CUBLAS_OP_N, 5, 6, 7, 0, -2, 1);
    check_gemm(CUBLAS_OP_T, CUBLAS_OP_N, 5, 6, 0, INFINITY, 0.5, 0);
}

static void check_gemv(cublasOperation_t trans, int rows, int columns, double alpha, double beta,
                       int incx, int incy, int slack) {
    matrix a = new_matrix(trans, rows, columns, slack);
    operand x = new_vector(slack, columns, incx), y = new_vector(2 * slack, rows, incy);
    if (alpha == 0)
        operand_fill(&x, NAN);
    if (beta == 0)
        operand_fill(&y, NAN);
    EXPECT_SUCCESS(CALL(gemv, handle, trans, trans ? columns : rows, trans ? rows : columns,
                        FACTOR(alpha), a.elements.device, a.leading, x.device, incx, FACTOR(beta),
                        y.device, incy));
    for (int i = 0; i < rows; i++) {
        double sum = 0, *out = element(y, rows, incy, i);
        for (int term = 0; term < columns; term++)
            sum += *entry(a, i, term) * *element(x, columns, incx, term);
        *out = blend(alpha, sum, beta, *out);
    }
    EXPECT_TWINS(y);
    EXPECT_TWINS(x);
    EXPECT_TWINS(a.elements);
}

BLAS_TEST(gemv) {
    for (cublasOperation_t trans = CUBLAS_OP_N; trans <= CUBLAS_OP_C; trans++) {
        check_gemv(trans, 256, 128, 1, 0, 1, 1, 0);
        check_gemv(trans, 37, 21, -1.5, 2, 2, 3, 1);
        check_gemv(trans, 21, 37, 2, 0, 3, 2, 1);
        check_gemv(trans, 5, 7, 0, 0.5, 1, -2, 1);
        check_gemv(trans, 5, 7, 0, 0, 1, 1, 1);
    }
}

BLAS_TEST(unusual_gemv) {
    check_gemv(CUBLAS_OP_N, 9, 5, 2, 0.5, -2, 1, 1);
    check_gemv(CUBLAS_OP_T, 9, 5, 2, 0, 1, -3, 1);
    check_gemv(CUBLAS_OP_T, 5, 9, 2, 1, -1, -1, 0);
}

/* ---- Vectors ---- */

static void check_axpy(int n, double alpha, int incx, int incy) {
    operand x = new_vector(n % 2, n, incx), y = new_vector(n % 2 * 3, n, incy);
    if (alpha == 0)
        operand_fill(&x, NAN);
    EXPECT_SUCCESS(CALL(axpy, handle, n, FACTOR(alpha), x.device, incx, y.device, incy));
    for (int i = 0; i < n; i++)
        *element(y, n, incy, i) += blend(alpha, *element(x, n, incx, i), 0, 0);
    EXPECT_TWINS(y);
    EXPECT_TWINS(x);
}

static void check_copy(int n, int incx, int incy) {
    operand x = new_vector(n % 2, n, incx), y = new_vector(n % 2 * 3, n, incy);
    EXPECT_SUCCESS(CALL(copy, handle, n, x.device, incx, y.device, incy));
    for (int i = 0; i < n; i++)
        *element(y, n, incy, i) = *element(x, n, incx, i);
    EXPECT_TWINS(y);
    EXPECT_TWINS(x);
}

static void check_dot(int n, int incx, int incy) {
    operand x = new_vector(n % 2, n, incx), y = new_vector(n % 2 * 3, n, incy);
    number result = number_of(NAN);
    EXPECT_SUCCESS(CALL(dot, handle, n, x.device, incx, y.device, incy, (void *)&result));
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += *element(x, n, incx, i) * *element(y, n, incy, i);
    EXPECT(number_value(result) == sum);
    EXPECT_TWINS(x);
    EXPECT_TWINS(y);
}

static void check_scal(int n, double alpha, int incx) {
    operand x = new_vector(n % 2, n, incx);
    if (alpha == 0)
        operand_fill(&x, INFINITY);
    EXPECT_SUCCESS(CALL(scal, handle, n, FACTOR(alpha), x.device, incx));
    for (int i = 0; incx > 0 && i < n; i++)
        *element(x, n, incx, i) *= alpha;
    EXPECT_TWINS(x);
}

BLAS_TEST(axpy) {
    check_axpy(4096, 2, 1, 1);
    check_axpy(1001, -0.5, 2, 3);
    check_axpy(7, 0, 1, 1);
}

BLAS_TEST(copy) {
    check_copy(4096, 1, 1);
    check_copy(1001, 3, 2);
}

BLAS_TEST(dot) {
    check_dot(4096, 1, 1);
    check_dot(1001, 2, 3);
}

BLAS_TEST(scal) {
    check_scal(4096, -1.5, 1);
    check_scal(1001, 2, 3);
    check_scal(7, 0, 2);
    check_scal(7, 2, -1);
    check_scal(7, 2, 0);
}

BLAS_TEST(unusual_increments) {
    static const int increments[][2] = {{-1, 1}, {2, -3}, {-2, -1}, {0, 1}};
    for (size_t i = 0; i < sizeof increments / sizeof *increments; i++) {
        check_axpy(101, 1.5, increments[i][0], increments[i][1]);
        check_copy(101, increments[i][0], increments[i][1]);
        check_dot(101, increments[i][0], increments[i][1]);
    }
}

/* The squares are too large for the type. */
BLAS_TEST(unusual_nrm2) {
    double value = ldexp(1, in_doubles ? 1000 : 100);
    operand x = new_vector(1, 16, 2);
    operand_fill(&x, -value);
    number result = number_of(NAN);
    EXPECT_SUCCESS(CALL(nrm2, handle, 16, x.device, 2, (void *)&result));
    EXPECT(number_value(result) == 4 * value);
    EXPECT_SUCCESS(CALL(nrm2, handle, 16, x.device, -2, (void *)&result));
    EXPECT(number_value(result) == 0);
    EXPECT_TWINS(x);
}

/* Each call takes its factor from the one before it, with no wait between. */
BLAS_TEST(scalars_on_the_device) {
    cudaStream_t stream;
    operand x = new_vector(1, 9, 1), y = new_vector(1, 9, 1);
    operand product = operand_new(1, 1), zero = operand_new(1, 1), out = operand_new(1, 9);
    operand_fill(&out, NAN);
    EXPECT_SUCCESS(cudaStreamCreate(&stream) || cublasSetStream(handle, stream) ||
                   cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    EXPECT_SUCCESS(CALL(dot, handle, 9, x.device, 1, y.device, 1, product.device));
    EXPECT_SUCCESS(CALL(axpy, handle, 9, product.device, x.device, 1, y.device, 1));
    EXPECT_SUCCESS(CALL(dot, handle, 0, NULL, 1, NULL, 1, zero.device));
    EXPECT_SUCCESS(CALL(gemv, handle, CUBLAS_OP_N, 9, 1, product.device, y.device, 9, x.device, 1,
                        zero.device, out.device, 1));
    EXPECT_SUCCESS(cublasSetStream(handle, NULL) || cudaStreamDestroy(stream));
    *product.twin = *zero.twin = 0;
    for (int i = 0; i < 9; i++)
        *product.twin += x.twin[i] * y.twin[i];
    for (int i = 0; i < 9; i++) {
        y.twin[i] += *product.twin * x.twin[i];
        out.twin[i] = *product.twin * y.twin[i] * *x.twin;
    }
    operand all[] = {out, zero, product, x, y};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        EXPECT_TWINS(all[i]);
}

TEST_MAIN(TEST(gemm), TEST(gemv), TEST(axpy), TEST(copy), TEST(dot), TEST(scal),
          TEST(scalars_on_the_device), TEST(unusual_gemm), TEST(unusual_gemv),
          TEST(unusual_increments), TEST(unusual_nrm2))
