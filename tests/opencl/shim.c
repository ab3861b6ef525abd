/* The stand-in loader that shim.h describes. */
#include "tests/opencl/shim.h"

#include "scheduler/opencl/driver.h"
#include "support/clock.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHORT_READ = 4096 }; /* a launch's report, which must be zeros */

shim_controls controls;
static _Thread_local int64_t skew, call_start;
static cl_context latest_context;
static char *latest_source;

#define OTHER_FUNCTIONS(X) \
    X(clGetMemObjectInfo)  \
    X(clEnqueueMarkerWithWaitList) X(clCreateUserEvent) X(clSetUserEventStatus)

static struct {
    DRIVER_FUNCTIONS(DYNAMIC_FIELD)
    OTHER_FUNCTIONS(DYNAMIC_FIELD)
} real;

__attribute__((constructor)) static void open_loader(void) {
    static const char *const names[] = {DRIVER_FUNCTIONS(DYNAMIC_NAME)
                                            OTHER_FUNCTIONS(DYNAMIC_NAME)};
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!loader)
        abort();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        memcpy((char *)&real + i * sizeof(void *), &(void *){dlsym(loader, names[i])},
               sizeof(void *));
}

static bool fails(const char *function) {
    if (controls.before_call)
        controls.before_call(function);
    if (!controls.failing ||
        (strcmp(function, controls.failing) != 0 && strcmp(SHIM_ANY, controls.failing) != 0))
        return false;
    controls.countdown--;
    return controls.countdown == 0 || (controls.dies && controls.countdown < 0);
}

int64_t shim_skew(void) {
    return skew;
}

static cl_int end_call(cl_int code) {
    skew -= clock_now() - call_start;
    return code;
}

#define UNTIMED(call) (call_start = clock_now(), end_call(call))

#define FORWARD(function, ...) \
    (fails(#function) ? CL_OUT_OF_RESOURCES : UNTIMED(real.function(__VA_ARGS__)))

#define CREATE(function, ...) \
    (fails(#function) ? (*code = CL_OUT_OF_RESOURCES, NULL) : real.function(__VA_ARGS__, code))

static void *count_object(void *object) {
    controls.live_objects += object != NULL;
    return object;
}

static cl_int count_event(const cl_event *event, cl_int code) {
    controls.live_objects += code == CL_SUCCESS && event;
    return code;
}

/* Lets a command's time pass, and gives whether that is all that it does. */
static bool spend(double time) {
    int64_t whole = (int64_t)(controls.command_time + time), end = clock_now() + whole;
    if (!controls.rehearses)
        skew += whole;
    while (controls.rehearses && clock_now() < end)
        continue;
    return controls.rehearses;
}

static cl_int rehearse(cl_event *event) {
    if (!event)
        return CL_SUCCESS;
    cl_int code;
    *event = real.clCreateUserEvent(latest_context, &code);
    return count_event(event, code ? code : real.clSetUserEventStatus(*event, CL_COMPLETE));
}

static cl_int answer_text(const char *text, size_t size, void *value, size_t *needed) {
    if (needed)
        *needed = strlen(text) + 1;
    if (value && size <= strlen(text))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, text, strlen(text) + 1);
    return CL_SUCCESS;
}

static cl_int show_one(cl_int code, cl_uint *count) {
    if (count)
        *count = code == CL_SUCCESS;
    return code;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the names are CL/cl.h's affair

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    if (controls.no_platform)
        return show_one(CL_PLATFORM_NOT_FOUND_KHR, count);
    return show_one(FORWARD(clGetPlatformIDs, room, platforms, count), count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void *value,
                         size_t *needed) {
    bool disguised = controls.as_gpu || controls.as_pocl || controls.as_other_cpu;
    if (name == CL_PLATFORM_NAME && disguised)
        return answer_text("Shim", size, value, needed);
    if (name == CL_PLATFORM_VENDOR && disguised)
        return answer_text(controls.as_pocl ? "The pocl project" : "Shim", size, value, needed);
    return FORWARD(clGetPlatformInfo, platform, name, size, value, needed);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id *devices, cl_uint *count) {
    controls.listings++;
    return show_one(FORWARD(clGetDeviceIDs, platform, type, room, devices, count), count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value,
                       size_t *needed) {
    if (name == CL_DEVICE_EXTENSIONS && controls.no_fp64)
        return answer_text("cl_khr_icd", size, value, needed);
    if (name == CL_DEVICE_EXTENSIONS && controls.no_wide_atomics)
        return answer_text("cl_khr_fp64 cl_khr_int64_base_atomics", size, value, needed);
    if (name == CL_DEVICE_EXTENSIONS && controls.capability)
        return answer_text("cl_nv_device_attribute_query", size, value, needed);
    if (name == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV && controls.capability) {
        *(cl_uint *)value = controls.capability;
        return CL_SUCCESS;
    }
    cl_int code = FORWARD(clGetDeviceInfo, device, name, size, value, needed);
    if (name == CL_DEVICE_VENDOR_ID)
        *(cl_uint *)value = controls.capability ? 0x10de : 0;
    if (name == CL_DEVICE_HOST_UNIFIED_MEMORY)
        *(cl_bool *)value = controls.shares_memory = *(cl_bool *)value && !controls.discrete;
    if (name == CL_DEVICE_GLOBAL_MEM_SIZE && controls.total_bytes)
        *(cl_ulong *)value = controls.total_bytes;
    if (name == CL_DEVICE_MAX_COMPUTE_UNITS && controls.compute_units)
        *(cl_uint *)value = controls.compute_units;
    if (name == CL_DEVICE_LOCAL_MEM_SIZE && controls.local_bytes)
        *(cl_ulong *)value = controls.local_bytes;
    if (name == CL_DEVICE_TYPE && controls.as_gpu)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (name == CL_DEVICE_TYPE && (controls.as_pocl || controls.as_other_cpu))
        *(cl_device_type *)value = CL_DEVICE_TYPE_CPU;
    if (name == CL_DEVICE_SINGLE_FP_CONFIG && controls.no_denormals)
        *(cl_device_fp_config *)value &= ~CL_FP_DENORM;
    if (name == CL_DEVICE_SINGLE_FP_CONFIG && controls.no_rounding)
        *(cl_device_fp_config *)value &= ~CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE && controls.largest_buffer)
        *(cl_ulong *)value = controls.largest_buffer;
    return code;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *user,
                           cl_int *code) {
    return latest_context = CREATE(clCreateContext, properties, count, devices, notify, user);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *code) {
    return CREATE(clCreateCommandQueue, context, device, properties);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *code) {
    free(latest_source);
    latest_source = strdup(strings[0]);
    return count_object(CREATE(clCreateProgramWithSource, context, count, strings, lengths));
}

/* Any binary stands for the latest source. */
cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *outcomes, cl_int *code) {
    (void)count, (void)devices, (void)outcomes;
    snprintf(controls.loaded_ptx, sizeof controls.loaded_ptx, "%.*s", (int)sizes[0], binaries[0]);
    if (fails(__func__)) {
        *code = CL_OUT_OF_RESOURCES;
        return NULL;
    }
    return count_object(
        real.clCreateProgramWithSource(context, 1, (const char **)&latest_source, NULL, code));
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t size, void *value,
                        size_t *needed) {
    (void)program, (void)size, (void)needed;
    const char *ptx = controls.ptx ? controls.ptx : "";
    if (name == CL_PROGRAM_BINARY_SIZES)
        *(size_t *)value = strlen(ptx) + 1;
    else
        memcpy(*(char **)value, ptx, strlen(ptx) + 1);
    return fails(__func__) ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void (*notify)(cl_program, void *), void *user) {
    controls.builds++;
    if (controls.no_rounding && strstr(options, "correctly-rounded"))
        return CL_INVALID_BUILD_OPTIONS;
    bool has_assembly = strstr(latest_source, "__asm__");
    controls.assembly_builds += has_assembly;
    controls.large_group_builds += strstr(options, "-cl-nv-maxrregcount=64") != NULL;
    if (fails(__func__) || (controls.capability && has_assembly))
        return CL_BUILD_PROGRAM_FAILURE;
    return real.clBuildProgram(program, count, devices, options, notify, user);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t size, void *value, size_t *needed) {
    if (name == CL_PROGRAM_BUILD_LOG && (controls.failing || controls.capability))
        return answer_text(SHIM_BUILD_LOG, size, value, needed);
    return real.clGetProgramBuildInfo(program, device, name, size, value, needed);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *code) {
    return count_object(CREATE(clCreateKernel, program, name));
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t size, void *value,
                                size_t *needed) {
    cl_int code = FORWARD(clGetKernelWorkGroupInfo, kernel, device, name, size, value, needed);
    if (name == CL_KERNEL_WORK_GROUP_SIZE && controls.largest_group)
        *(size_t *)value = controls.largest_group;
    return code;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    return FORWARD(clSetKernelArg, kernel, index, size, value);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *data,
                      cl_int *code) {
    return count_object(CREATE(clCreateBuffer, context, flags, size, data));
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void *data, cl_uint count, const cl_event *after,
                            cl_event *event) {
    controls.bytes_written += size;
    controls.unblocked_transfers += !blocking;
    if (spend(controls.byte_time * (double)size))
        return rehearse(event);
    return count_event(event, FORWARD(clEnqueueWriteBuffer, queue, buffer, blocking, offset, size,
                                      data, count, after, event));
}

static bool is_wrapped(cl_mem buffer, size_t offset, const char *data) {
    char *host = NULL;
    real.clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof host, (void *)&host, NULL);
    return host && host + offset == data;
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, cl_uint count, const cl_event *after,
                           cl_event *event) {
    if (spend(0))
        return rehearse(event);
    return count_event(event, FORWARD(clEnqueueCopyBuffer, queue, from, to, from_offset, to_offset,
                                      size, count, after, event));
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint count,
                         const cl_event *after, cl_event *event, cl_int *code) {
    controls.maps++;
    return CREATE(clEnqueueMapBuffer, queue, buffer, blocking, flags, offset, size, count, after,
                  event);
}

cl_int clFlush(cl_command_queue queue) {
    return FORWARD(clFlush, queue);
}

cl_int clFinish(cl_command_queue queue) {
    cl_int code = UNTIMED(real.clFinish(queue));
    return fails(__func__) || fails(SHIM_COMMAND) ? CL_OUT_OF_RESOURCES : code;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *data, cl_uint count, const cl_event *after,
                           cl_event *event) {
    controls.bytes_read += size;
    controls.unblocked_transfers += !blocking;
    if (controls.rehearses && size < SHORT_READ)
        memset(data, 0, size);
    if (spend(controls.byte_time * (double)size))
        return rehearse(event);
    if (!is_wrapped(buffer, offset, data))
        memset(data, 0x55, size); /* a read that fails may leave anything */
    return count_event(event, FORWARD(clEnqueueReadBuffer, queue, buffer, blocking, offset, size,
                                      data, count, after, event));
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint count, const cl_event *after, cl_event *event) {
    uint64_t items = 1, group = 1;
    for (cl_uint axis = 0; axis < axes; axis++) {
        items *= global[axis];
        group *= local[axis];
    }
    if (controls.largest_group && group > controls.largest_group)
        return CL_INVALID_WORK_GROUP_SIZE;
    controls.enqueues++;
    controls.items += items;
    if (items / group > controls.most_groups)
        controls.most_groups = items / group;
    if (spend(controls.item_time * (double)items))
        return rehearse(event);
    if (controls.skip_kernels)
        return count_event(event, real.clEnqueueMarkerWithWaitList(queue, count, after, event));
    size_t padded[] = {global[0] + controls.pad_kernels * local[0], global[1], global[2]};
    return count_event(event, FORWARD(clEnqueueNDRangeKernel, queue, kernel, axes, offset, padded,
                                      local, count, after, event));
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
    cl_int code = UNTIMED(real.clWaitForEvents(count, events));
    return fails(__func__) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : code;
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t size, void *value,
                      size_t *needed) {
    cl_int code = FORWARD(clGetEventInfo, event, name, size, value, needed);
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && fails(SHIM_COMMAND))
        *(cl_int *)value = CL_OUT_OF_RESOURCES;
    return code;
}

#define RELEASE(function, type)           \
    cl_int function(type object) {        \
        controls.live_objects--;          \
        return FORWARD(function, object); \
    }

RELEASE(clReleaseProgram, cl_program)
RELEASE(clReleaseKernel, cl_kernel)
RELEASE(clReleaseMemObject, cl_mem)
RELEASE(clReleaseEvent, cl_event)

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
