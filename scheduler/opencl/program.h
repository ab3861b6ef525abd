/* Kernels built for a device. */
#ifndef SCHEDULER_OPENCL_PROGRAM_H
#define SCHEDULER_OPENCL_PROGRAM_H

#include "scheduler/opencl/devices.h"
#include "translator/opencl/emit.h"

/* How closely a program is fitted to the launch that it was built for. */
typedef enum program_fit {
    PROGRAM_GENERAL, /* not at all */
    PROGRAM_LOOSE,   /* it has a premise, and the assumptions that seldom fail */
    PROGRAM_TIGHT,   /* it has a premise, and the pool's assumptions */
} program_fit;

typedef struct device_program {
    struct device_program *next;
    device *device;
    const vm_function *function;
    unsigned variant;
    program_fit fit;
    bool heavy; /* as that launch was */
    ir_assumptions assumed;
    const char *refusal; /* why it could not be built, or NULL */
    opencl_interface interface;
    cl_program program;
    cl_kernel kernel;
    size_t largest_group;
    atomic_bool has_run; /* some drivers finish compiling only then */

    /* These belong to the thread that has entered the device, as the kernel's arguments do: */
    struct program_argument {
        bool is_set;
        uint64_t word;
    } *arguments;
    cl_mem clean_report; /* all zeros, or NULL */
    uint64_t paced_for;  /* a digest of the launch that `budget` was measured on */
    int64_t budget;      /* the groups that take about one batch's time, or 0 */
} device_program;

/* All that decides which program a launch gets. */
typedef struct program_request {
    device_cache *cache;
    device *device;
    const vm_function *kernel;
    const uint64_t *words; /* the launch's, with each array's offset and strides on the device */
    unsigned variant;      /* the most of TYPED, DISJOINT and UNIT_STRIDES that holds there */
    size_t local_bytes;    /* the launch's */
} program_request;

/* The program, built on first need: with PTX if the device takes that, and otherwise without. NULL,
 * with the reason, if there is none. */
device_program *program_find(const program_request *request);

/* Whether program_find would answer at once. This takes no lock, and asks no driver. */
bool program_is_settled(const program_request *request);

/* Whether a pass over the whole range, unless it traps, stores to every element of the parameter
 * and reads none. The words are those that the program was found for. */
bool program_overwrites(const device_program *p, const uint64_t *words, uint32_t parameter);

#endif
