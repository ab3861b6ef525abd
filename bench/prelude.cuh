/* As much of OpenCL C as the suite's kernel.cl files use, for CuPy, where every function is the
 * device's. OFFSETS is the range's offset on each of three axes. */
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define M_PI 3.14159265358979323846

/* In 32 bits, as CUDA's users have it. */
inline uint get_global_id(int axis) {
    const uint offset[] = {OFFSETS};
    const uint id[] = {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                       blockIdx.z * blockDim.z + threadIdx.z};
    return offset[axis] + id[axis];
}

inline uchar min(uchar a, uchar b) { return a < b ? a : b; }
inline uchar max(uchar a, uchar b) { return a < b ? b : a; }
inline int clamp(int x, int low, int high) { return min(max(x, low), high); }
inline short convert_short_sat(int x) { return clamp(x, -32768, 32767); }
inline double radians(double degrees) { return degrees * (M_PI / 180); }
inline int atomic_inc(int *counter) { return atomicAdd(counter, 1); }

#define kernel extern "C" __global__
#define restrict __restrict__
