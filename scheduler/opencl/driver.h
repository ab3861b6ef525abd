/* The OpenCL API, behind a table of functions, and the manners that calling it takes. */
#ifndef SCHEDULER_OPENCL_DRIVER_H
#define SCHEDULER_OPENCL_DRIVER_H

#include "support/dynamic.h"
#include "support/error.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#define DRIVER_FUNCTIONS(X)      \
    X(clGetPlatformIDs)          \
    X(clGetPlatformInfo)         \
    X(clGetDeviceIDs)            \
    X(clGetDeviceInfo)           \
    X(clCreateContext)           \
    X(clCreateCommandQueue)      \
    X(clCreateProgramWithSource) \
    X(clCreateProgramWithBinary) \
    X(clGetProgramInfo)          \
    X(clBuildProgram)            \
    X(clGetProgramBuildInfo)     \
    X(clReleaseProgram)          \
    X(clCreateKernel)            \
    X(clGetKernelWorkGroupInfo)  \
    X(clSetKernelArg)            \
    X(clReleaseKernel)           \
    X(clCreateBuffer)            \
    X(clReleaseMemObject)        \
    X(clEnqueueWriteBuffer)      \
    X(clEnqueueReadBuffer)       \
    X(clEnqueueCopyBuffer)       \
    X(clEnqueueMapBuffer)        \
    X(clFlush)                   \
    X(clFinish)                  \
    X(clEnqueueNDRangeKernel)    \
    X(clWaitForEvents)           \
    X(clGetEventInfo)            \
    X(clReleaseEvent)

typedef struct driver_table {
    DRIVER_FUNCTIONS(DYNAMIC_FIELD)
} driver_table;

extern driver_table driver;

/* Fills the table. Called once, under the guard. */
kernel_status driver_load(void);

/* Fails in the child of a process that has used OpenCL, and once the process is exiting. Asked
 * before taking any lock, since a child's may be held by threads that it lacks. */
kernel_status driver_usable(void);
extern const char driver_forked[]; /* its reason in the child of a fork */

/* The same, without touching the last error. */
bool driver_is_usable(void);

/* Drivers install signal handlers when they start and when they first compile. Between these two
 * calls, which one thread at a time may be, such changes are temporary, and the floating-point
 * mode, which a driver's new threads inherit, is the default. Other calls go unguarded, so that a
 * handler that the host installs during a launch stays. exit() waits for a guard in force, and
 * after that none can be had. */
kernel_status driver_guard(void);
void driver_unguard(void);

/* For a background thread. The host runs on during its guards, so they leave the host's changes. */
void driver_work_beside_host(void);

/* KERNEL_OK for CL_SUCCESS; otherwise an error that names the call and the code. */
kernel_status driver_check(const char *call, cl_int code);
#define DRIVER_CALL(function, ...) driver_check(#function, driver.function(__VA_ARGS__))

/* Waits for the events, releases them, and fails unless each one succeeded. */
kernel_status driver_await(const cl_event *events, cl_uint count);

/* For a release, whose failure changes nothing about a launch and so is only logged. */
void driver_check_release(const char *call, cl_int code);
#define DRIVER_RELEASE(function, object) driver_check_release(#function, driver.function(object))

#endif
