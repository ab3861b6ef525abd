// Its static kernel has the name of one in main.cu.
__device__ int total;

__global__ void add_one() {
    total++;
}

static __global__ void add(int x) {
    total += x;
}

void add_hundred() {
    add<<<1, 1>>>(100);
}
