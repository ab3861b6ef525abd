/* The controls of a stand-in for the OpenCL loader. It forwards to the real one, shows only its
 * first device, hides its vendor, and lies or fails as told. */
#ifndef TESTS_OPENCL_SHIM_H
#define TESTS_OPENCL_SHIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As `failing`: a command that was enqueued, and whose event then reports a failure. */
#define SHIM_COMMAND "a command on the device"
/* As `failing`: every function, and SHIM_COMMAND too. */
#define SHIM_ANY "any"
#define SHIM_BUILD_LOG "the shim refuses\nto compile"

typedef struct shim_controls {
    const char *failing; /* the function whose calls are counted down */
    int countdown;       /* the call that takes it from 1 to 0 fails */
    bool dies;           /* and so does every call after that one */
    void (*before_call)(const char *function);

    bool no_platform, no_fp64, no_denormals, no_rounding, no_wide_atomics;
    bool as_gpu, as_pocl, as_other_cpu; /* each on a platform named "Shim" */
    bool discrete;                      /* it has memory of its own */
    uint64_t total_bytes;               /* unless 0 */
    unsigned compute_units;             /* unless 0 */
    unsigned capability;     /* unless 0, the device is NVIDIA's, and fails to build assembly */
    const char *ptx;         /* the binary of every program on such a device, unless NULL */
    uint64_t local_bytes;    /* unless 0 */
    size_t largest_group;    /* for every kernel, unless 0 */
    uint64_t largest_buffer; /* unless 0 */
    bool skip_kernels;       /* they are only counted */
    bool pad_kernels;        /* with one more work-group along axis 0 */

    /* The nanoseconds that a command takes, with more for each byte that crosses and each item: */
    double command_time, byte_time, item_time;
    bool rehearses; /* commands take that long, and do nothing; otherwise see shim_skew */

    /* What it has seen: */
    _Atomic int listings, builds, enqueues;
    int assembly_builds, large_group_builds;
    char loaded_ptx[256]; /* the start of the latest binary that it was given */
    bool shares_memory;   /* as it told the host */
    int live_objects;     /* programs, kernels, buffers and events */
    uint64_t bytes_written, bytes_read;
    int maps, unblocked_transfers;
    uint64_t items, most_groups;
} shim_controls;

/* What to add to the calling thread's clock, for it to show the set times in place of the real. */
int64_t shim_skew(void);

#endif
