/* Runs a benchmark's kernel.cl on PoCL, with its buffers resident. */
#include "bench/side.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 16 };

typedef struct session {
    const bench_problem *problem;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
    cl_mem buffers[BENCH_MAX_ARGUMENTS];
} session;

static bool succeeded(const session *self, cl_int status, const char *step) {
    if (status != CL_SUCCESS)
        warnx("%s on pocl: OpenCL error %d while %s", self->problem->name, status, step);
    return status == CL_SUCCESS;
}

static cl_int find_device(cl_device_id *device) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        char name[256] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strcmp(name, "Portable Computing Language") == 0)
            return clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, device, NULL);
    }
    return CL_DEVICE_NOT_FOUND;
}

static bool open_device(session *self) {
    cl_int status = find_device(&self->device);
    if (status == CL_SUCCESS)
        self->context = clCreateContext(NULL, 1, &self->device, NULL, NULL, &status);
    if (status == CL_SUCCESS)
        self->queue = clCreateCommandQueue(self->context, self->device, 0, &status);
    return succeeded(self, status, "opening PoCL's CPU device");
}

static bool build_kernel(session *self) {
    cl_int status;
    char *text = bench_read(self->problem, "kernel.cl");
    self->program =
        clCreateProgramWithSource(self->context, 1, (const char *[]){text}, NULL, &status);
    free(text);
    if (status == CL_SUCCESS)
        status = clBuildProgram(self->program, 0, NULL, "-cl-fast-relaxed-math", NULL, NULL);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
        char log[16384] = "";
        clGetProgramBuildInfo(self->program, self->device, CL_PROGRAM_BUILD_LOG, sizeof log, log,
                              NULL);
        warnx("%s", log);
    }
    if (status == CL_SUCCESS)
        self->kernel = clCreateKernel(self->program, self->problem->name, &status);
    return succeeded(self, status, "building kernel.cl");
}

static cl_int set_argument(session *self, int index) {
    const bench_argument *argument = &self->problem->arguments[index];
    if (argument->view.rank == 0)
        return clSetKernelArg(self->kernel, index, bench_bytes(argument), &argument->integer);
    cl_int status;
    self->buffers[index] = clCreateBuffer(self->context, CL_MEM_COPY_HOST_PTR,
                                          bench_bytes(argument), argument->view.data, &status);
    if (status != CL_SUCCESS)
        return status;
    return clSetKernelArg(self->kernel, index, sizeof(cl_mem), (const void *)&self->buffers[index]);
}

static void close_session(void *state) {
    session *self = state;
    for (int i = 0; i < self->problem->count; i++)
        if (self->buffers[i])
            clReleaseMemObject(self->buffers[i]);
    if (self->kernel)
        clReleaseKernel(self->kernel);
    if (self->program)
        clReleaseProgram(self->program);
    if (self->queue)
        clReleaseCommandQueue(self->queue);
    if (self->context)
        clReleaseContext(self->context);
    free(self);
}

static void *open_session(const bench_side *side, const bench_problem *problem, int variant) {
    (void)side;
    (void)variant;
    session *self = bench_allocate(sizeof *self);
    self->problem = problem;
    bool ready = open_device(self) && build_kernel(self);
    for (int i = 0; ready && i < problem->count; i++)
        ready = succeeded(self, set_argument(self, i), "setting an argument");
    if (ready)
        return self;
    close_session(self);
    return NULL;
}

static bool run(void *state) {
    session *self = state;
    const kernel_range *range = &self->problem->range;
    size_t offset[KERNEL_MAX_AXES], size[KERNEL_MAX_AXES];
    for (int axis = 0; axis < range->axes; axis++) {
        offset[axis] = (size_t)range->offset[axis];
        size[axis] = (size_t)range->size[axis];
    }
    cl_int status = clEnqueueNDRangeKernel(self->queue, self->kernel, range->axes, offset, size,
                                           NULL, 0, NULL, NULL);
    return succeeded(self, status == CL_SUCCESS ? clFinish(self->queue) : status, "running");
}

static bool copy_outputs(session *self, bool to_device) {
    cl_int status = CL_SUCCESS;
    for (int i = 0; status == CL_SUCCESS && i < self->problem->count; i++) {
        const bench_argument *output = &self->problem->arguments[i];
        if (output->expected && to_device)
            status = clEnqueueWriteBuffer(self->queue, self->buffers[i], CL_TRUE, 0,
                                          bench_bytes(output), output->view.data, 0, NULL, NULL);
        else if (output->expected)
            status = clEnqueueReadBuffer(self->queue, self->buffers[i], CL_TRUE, 0,
                                         bench_bytes(output), output->view.data, 0, NULL, NULL);
    }
    return succeeded(self, status, "copying the outputs");
}

static bool upload(void *state) {
    return copy_outputs(state, true);
}

static bool download(void *state) {
    return copy_outputs(state, false);
}

const bench_runner bench_pocl = {.variants = 1,
                                 .open = open_session,
                                 .run = run,
                                 .close = close_session,
                                 .upload = upload,
                                 .download = download};
