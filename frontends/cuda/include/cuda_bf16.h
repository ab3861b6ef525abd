/* The 16-bit floats that have a float's range, for the device and for the host. */
#ifndef __CUDA_BF16_H__
#define __CUDA_BF16_H__
#ifdef __cplusplus

#include "cuda_fp16.h"

#define __KC_ONE __nv_bfloat16
#define __KC_TWO __nv_bfloat162
#define __KC_NAME(before, after) before##bfloat16##after
#define __KC_RAW(count) __nv_bfloat16##count##_raw
#define __KC_FORMAT __kernelcast::bf16
#include "device/narrow.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)

#endif
#endif
