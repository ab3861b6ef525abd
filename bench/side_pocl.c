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
    cl_kernel kernels[BENCH_MAX_PASSES]; /* one for each pass, with its arguments set */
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

static bool build_program(session *self) {
    cl_int status;
    char *text = bench_read_opencl(self->problem);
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
    return succeeded(self, status, "building kernel.cl");
}

static bool create_buffers(session *self) {
    cl_int status = CL_SUCCESS;
    for (int i = 0; status == CL_SUCCESS && i < self->problem->count; i++) {
        const bench_argument *argument = &self->problem->arguments[i];
        if (argument->view.rank > 0)
            self->buffers[i] = clCreateBuffer(self->context, CL_MEM_COPY_HOST_PTR,
                                              bench_bytes(argument), argument->view.data, &status);
    }
    return succeeded(self, status, "creating the buffers");
}

static cl_int set_argument(const session *self, cl_kernel kernel, int index) {
    const bench_argument *argument = &self->problem->arguments[index];
    if (argument->view.rank == 0)
        return clSetKernelArg(kernel, index, bench_bytes(argument), &argument->integer);
    return clSetKernelArg(kernel, index, sizeof(cl_mem), (const void *)&self->buffers[index]);
}

static bool create_kernel(session *self, int index) {
    const bench_problem *problem = self->problem;
    const bench_pass *pass = &problem->passes[index];
    cl_int status;
    cl_kernel kernel = self->kernels[index] = clCreateKernel(self->program, pass->kernel, &status);
    for (int i = 0; status == CL_SUCCESS && i < problem->count; i++)
        status = set_argument(self, kernel, i);
    for (int i = 0; status == CL_SUCCESS && i < pass->count; i++)
        status = clSetKernelArg(kernel, problem->count + i, sizeof(int32_t), &pass->integers[i]);
    return succeeded(self, status, "creating a kernel and setting its arguments");
}

static void close_session(void *state) {
    session *self = state;
    for (int i = 0; i < self->problem->count; i++)
        if (self->buffers[i])
            clReleaseMemObject(self->buffers[i]);
    for (int i = 0; i < self->problem->pass_count; i++)
        if (self->kernels[i])
            clReleaseKernel(self->kernels[i]);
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
    bool ready = open_device(self) && build_program(self) && create_buffers(self);
    for (int i = 0; ready && i < problem->pass_count; i++)
        ready = create_kernel(self, i);
    if (ready)
        return self;
    close_session(self);
    return NULL;
}

static bool run(void *state) {
    session *self = state;
    const kernel_range *range = &self->problem->range;
    size_t offset[KERNEL_MAX_AXES], size[KERNEL_MAX_AXES], group[KERNEL_MAX_AXES] = {0};
    for (int axis = 0; axis < range->axes; axis++) {
        offset[axis] = (size_t)range->offset[axis];
        size[axis] = (size_t)range->size[axis];
        group[axis] = (size_t)range->group[axis];
    }
    cl_int status = CL_SUCCESS;
    for (int i = 0; status == CL_SUCCESS && i < self->problem->pass_count; i++)
        status = clEnqueueNDRangeKernel(self->queue, self->kernels[i], range->axes, offset, size,
                                        group[0] ? group : NULL, 0, NULL, NULL);
    return succeeded(self, status == CL_SUCCESS ? clFinish(self->queue) : status, "running");
}

static bool upload(void *state, bool whole) {
    session *self = state;
    cl_int status = CL_SUCCESS;
    for (int i = 0; status == CL_SUCCESS && i < self->problem->count; i++) {
        const bench_argument *array = &self->problem->arguments[i];
        if (bench_is_reset(array, whole))
            status = clEnqueueWriteBuffer(self->queue, self->buffers[i], CL_TRUE, 0,
                                          bench_bytes(array), array->view.data, 0, NULL, NULL);
    }
    return succeeded(self, status, "resetting the arrays");
}

static bool download(void *state) {
    session *self = state;
    cl_int status = CL_SUCCESS;
    for (int i = 0; status == CL_SUCCESS && i < self->problem->count; i++) {
        const bench_argument *array = &self->problem->arguments[i];
        if (array->expected)
            status = clEnqueueReadBuffer(self->queue, self->buffers[i], CL_TRUE, 0,
                                         bench_bytes(array), array->view.data, 0, NULL, NULL);
    }
    return succeeded(self, status, "reading the outputs");
}

const bench_runner bench_pocl = {.variants = 1,
                                 .open = open_session,
                                 .run = run,
                                 .close = close_session,
                                 .upload = upload,
                                 .download = download};
