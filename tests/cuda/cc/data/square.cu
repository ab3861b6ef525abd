// Fused, the product keeps a bit that rounding would lose.
extern "C" __global__ void square(float x, float *out) {
    out[threadIdx.x] = x * x - 1;
}
