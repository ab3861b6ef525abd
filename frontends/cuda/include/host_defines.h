/* CUDA's qualifiers. To a compiler of plain C or C++, those that place code or data mean nothing.
 */
#ifndef KERNELCAST_HOST_DEFINES_H
#define KERNELCAST_HOST_DEFINES_H

#ifdef __CUDA__
#ifndef __CUDACC__
#define __CUDACC__ 1
#endif
#define __KC_IF_CUDA(...) __attribute__((__VA_ARGS__))
#else
#define __KC_IF_CUDA(...)
#endif

/* Sources that are also built without CUDA often define these themselves. */
#ifndef __host__
#define __host__ __KC_IF_CUDA(host)
#endif
#ifndef __device__
#define __device__ __KC_IF_CUDA(device)
#endif
#ifndef __global__
#define __global__ __KC_IF_CUDA(global)
#endif
#ifndef __shared__
#define __shared__ __KC_IF_CUDA(shared)
#endif
#ifndef __constant__
#define __constant__ __KC_IF_CUDA(constant)
#endif
/* clang has no such attribute for CUDA, so the translator tells these by their section. */
#ifdef __CUDA_ARCH__
#define __managed__ __attribute__((device, section("managed")))
#else
#define __managed__ __KC_IF_CUDA(device)
#endif
#ifndef __forceinline__
#define __forceinline__ __inline__ __attribute__((always_inline))
#endif
#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif

/* __noinline__ is a keyword of clang's. */
#define __launch_bounds__(...) __KC_IF_CUDA(launch_bounds(__VA_ARGS__))
#define __builtin_align__(bytes) __align__(bytes)
#define __maxnreg__(count)
#define __grid_constant__

/* How these headers define a function. Being `nodebug`, its code has the line of its caller. */
#ifdef __CUDA__
#define __KC_INLINE __inline__ __attribute__((always_inline, nodebug))
#else
#define __KC_INLINE __inline__
#endif
#define __KC_DEVICE static __device__ __KC_INLINE
#define __KC_ANYWHERE static __host__ __device__ __KC_INLINE
#define __KC_METHOD __host__ __device__ __KC_INLINE

/* Makes each use of a name an error. */
#define __KC_LACKS(what) __attribute__((unavailable("Kernelcast does not support " what)))

#endif
