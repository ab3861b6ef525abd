/* The table of errors. */
#include "frontends/cuda/runtime/errors.h"

#include "support/vector.h"

#define BOTH(name, driver_name, text) \
    {cudaError##name, "cudaError" #name, "CUDA_ERROR_" #driver_name, text}
#define RUNTIME(name, text) {cudaError##name, "cudaError" #name, NULL, text}

static const cuda_description descriptions[] = {
    {cudaSuccess, "cudaSuccess", "CUDA_SUCCESS", "no error"},
    BOTH(InvalidValue, INVALID_VALUE, "invalid argument"),
    BOTH(MemoryAllocation, OUT_OF_MEMORY, "out of memory"),
    BOTH(InitializationError, NOT_INITIALIZED, "initialization error"),
    RUNTIME(InvalidConfiguration, "invalid configuration argument"),
    RUNTIME(InvalidPitchValue, "invalid pitch argument"),
    RUNTIME(InvalidSymbol, "invalid device symbol"),
    RUNTIME(InvalidMemcpyDirection, "invalid copy direction for memcpy"),
    RUNTIME(MissingConfiguration, "the kernel was called without <<<...>>>"),
    RUNTIME(InvalidDeviceFunction, "invalid device function"),
    BOTH(NoDevice, NO_DEVICE, "no unit of KERNELCAST_UNIT is available"),
    BOTH(InvalidDevice, INVALID_DEVICE, "invalid device ordinal"),
    BOTH(InvalidKernelImage, INVALID_IMAGE, "the device code was not built by kernelcast cc"),
    BOTH(DeviceUninitialized, INVALID_CONTEXT, "invalid device context"),
    BOTH(UnsupportedLimit, UNSUPPORTED_LIMIT, "limit is not supported"),
    BOTH(InvalidResourceHandle, INVALID_HANDLE, "invalid resource handle"),
    BOTH(NotReady, NOT_READY, "device not ready"),
    BOTH(IllegalAddress, ILLEGAL_ADDRESS, "an illegal memory access was encountered"),
    BOTH(LaunchOutOfResources, LAUNCH_OUT_OF_RESOURCES, "too many resources requested for launch"),
    BOTH(LaunchTimeout, LAUNCH_TIMEOUT, "the launch could never have ended"),
    RUNTIME(PeerAccessNotEnabled, "peer access has not been enabled"),
    BOTH(ContextIsDestroyed, CONTEXT_IS_DESTROYED, "context is destroyed"),
    BOTH(Assert, ASSERT, "device-side assert triggered"),
    BOTH(HostMemoryAlreadyRegistered, HOST_MEMORY_ALREADY_REGISTERED,
         "some of that memory is already registered"),
    BOTH(HostMemoryNotRegistered, HOST_MEMORY_NOT_REGISTERED, "that memory is not registered"),
    BOTH(LaunchFailure, LAUNCH_FAILED, "launch failure"),
    BOTH(NotPermitted, NOT_PERMITTED, "operation not permitted"),
    BOTH(NotSupported, NOT_SUPPORTED, "operation not supported"),
    BOTH(Unknown, UNKNOWN, "unknown error"),
};

const cuda_description *cuda_describe(cudaError_t error) {
    static const cuda_description other = {cudaErrorUnknown, "unrecognized error code", NULL,
                                           "unrecognized error code"};
    for (size_t i = 0; i < COUNT_OF(descriptions); i++)
        if (descriptions[i].error == error)
            return &descriptions[i];
    return &other;
}
