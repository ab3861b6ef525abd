/* What the tests of the runtime share. */
#include "tests/cuda/runtime/fixture.h"

#include <semaphore.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int *device_iota(int count) {
    size_t size = (size_t)count * sizeof(int);
    int *host = malloc(size), *device = NULL;
    for (int i = 0; host && i < count; i++)
        host[i] = i;
    EXPECT_SUCCESS(cudaMalloc((void **)&device, size));
    EXPECT_SUCCESS(cudaMemcpy(device, host, size, cudaMemcpyHostToDevice));
    free(host);
    return device;
}

int device_read(const int *element) {
    int value = -1;
    EXPECT_SUCCESS(cudaMemcpy(&value, element, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

static sem_t gate;

__attribute__((constructor)) static void make_gate(void) {
    sem_init(&gate, 0, 0);
}

static void wait_at(void *semaphore) {
    sem_wait(semaphore);
}

void gate_close(cudaStream_t stream) {
    EXPECT_SUCCESS(cudaLaunchHostFunc(stream, wait_at, &gate));
}

void gate_open(void) {
    sem_post(&gate);
}

static struct {
    int descriptor, saved;
    char text[4096];
} captured;

void capture_start(int descriptor) {
    fflush(NULL);
    int file = memfd_create("captured", 0);
    captured.descriptor = descriptor;
    captured.saved = dup(descriptor);
    EXPECT_INT(dup2(file, descriptor), descriptor);
    close(file);
}

const char *capture_end(void) {
    fflush(NULL);
    ssize_t size = pread(captured.descriptor, captured.text, sizeof captured.text - 1, 0);
    captured.text[size > 0 ? size : 0] = '\0';
    dup2(captured.saved, captured.descriptor);
    close(captured.saved);
    return captured.text;
}
