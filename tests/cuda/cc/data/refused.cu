// Device code that is not supported, of one kind for each macro.
struct shape {
    __device__ virtual int sides() { return 0; }
};

extern __device__ int outside;
__device__ int elsewhere(int n);
__global__ void child() {}

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__global__ void parent(int *x, int (**function)(int), shape *s, void **memory) {
#if defined(RECURSION)
    *x = fibonacci(*x);
#elif defined(FUNCTION_POINTER)
    *x = (*function)(*x);
#elif defined(FUNCTION_ADDRESS)
    *function = fibonacci;
#elif defined(VIRTUAL_CALL)
    *x = s->sides();
#elif defined(MALLOC)
    *memory = malloc(4);
#elif defined(TEXTURE)
    *x = tex1Dfetch<int>(0, *x);
#elif defined(LAUNCH)
    child<<<1, 1>>>();
#elif defined(UNDEFINED_FUNCTION)
    *x = elsewhere(*x);
#elif defined(UNDEFINED_VARIABLE)
    *x = outside;
#elif defined(ALLOCA)
    *x = ((int *)memset(__builtin_alloca(x[1]), 1, x[1]))[x[2]];
#endif
}
