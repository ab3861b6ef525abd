/* Stands in front of the C library. A request is Kernelcast's if its code made it, directly or
 * through the C library; those of LLVM, drivers, interpreters and the loader always succeed. */
#include "tests/stress/hardship.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef enum resource { NOTHING, MEMORY, THREADS } resource;

static struct {
    _Atomic resource scarce;
    _Atomic int64_t left; /* requests until the first refusal, that one included */
    atomic_bool lasts, struck, has_quota;
} hardship;

/* Above zero where a request must not be judged. The model keeps it clear of malloc. */
static _Thread_local int spared __attribute__((tls_model("initial-exec")));

/* ---- Whose request it is ---- */

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *file_of(void *address) {
    struct dl_find_object found;
    if (_dl_find_object(address, &found))
        return "";
    const char *path = found.dlfo_link_map->l_name;
    return *path ? basename(path) : program_invocation_short_name;
}

static bool is_system(const char *file) {
    return starts_with(file, "libc.") || starts_with(file, "libasan.") ||
           starts_with(file, "libhardship.");
}

static const char *first_outside_system(void) {
    void *frames[24];
    spared++;
    int count = backtrace(frames, sizeof frames / sizeof *frames), at = 0;
    spared--;
    while (at < count - 1 && is_system(file_of(frames[at])))
        at++;
    return file_of(frames[at]);
}

static bool is_kernelcast(void *caller) {
    const char *file = is_system(file_of(caller)) ? first_outside_system() : file_of(caller);
    return strstr(file, "kernelcast") || starts_with(file, "_native.");
}

static bool refuses(resource wanted, void *caller) {
    if (hardship.scarce != wanted || spared || !is_kernelcast(caller))
        return false;
    int64_t left = --hardship.left;
    if (left > 0 || (left < 0 && !hardship.lasts))
        return false;
    errno = ENOMEM;
    hardship.struck = true;
    return true;
}

#define REFUSES(wanted) refuses(wanted, __builtin_return_address(0))

bool hardship_refuses_memory(void) {
    return REFUSES(MEMORY);
}

/* ---- In front of the C library ---- */

/* Declares `next`, the function that this one hides. */
#define HIDES(function)                \
    static __typeof__(function) *next; \
    if (!next)                         \
    *(void **)&next = dlsym(RTLD_NEXT, __func__)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
void *malloc(size_t size) {
    HIDES(malloc);
    return REFUSES(MEMORY) ? NULL : next(size);
}

void *calloc(size_t count, size_t size) {
    HIDES(calloc);
    return REFUSES(MEMORY) ? NULL : next(count, size);
}

void *realloc(void *old, size_t size) {
    HIDES(realloc);
    return REFUSES(MEMORY) ? NULL : next(old, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    HIDES(aligned_alloc);
    return REFUSES(MEMORY) ? NULL : next(alignment, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size) {
    HIDES(posix_memalign);
    return REFUSES(MEMORY) ? ENOMEM : next(memory, alignment, size);
}

void *mmap(void *at, size_t size, int protection, int flags, int file, off_t offset) {
    HIDES(mmap);
    return REFUSES(MEMORY) ? MAP_FAILED : next(at, size, protection, flags, file, offset);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument) {
    HIDES(pthread_create);
    return REFUSES(THREADS) ? EAGAIN : next(thread, attributes, run, argument);
}

/* The C library aborts if it has no memory for this. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library) {
    HIDES(__cxa_thread_atexit_impl);
    spared++;
    int result = next(destructor, object, library);
    spared--;
    return result;
}

FILE *fopen(const char *path, const char *mode) {
    HIDES(fopen);
    static char files[][2][40] = {{"/proc/self/cgroup", "0::/half\n"},
                                  {"/sys/fs/cgroup//half/cpu.max", "50000 100000\n"}};
    for (size_t i = 0; hardship.has_quota && i < sizeof files / sizeof *files; i++)
        if (strcmp(path, files[i][0]) == 0)
            return fmemopen(files[i][1], strlen(files[i][1]), "r");
    return next(path, mode);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* ---- Beginning and ending ---- */

/* On every thread, refuses mprotect with PROT_EXEC, and mmap with both that and PROT_WRITE. */
static void forbid_code(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_STMT(BPF_LDX | BPF_IMM, PROT_EXEC),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 2, 0),
        BPF_STMT(BPF_LDX | BPF_IMM, PROT_EXEC | PROT_WRITE),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_X, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_X, 0, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter)) {
        perror("seccomp");
        abort();
    }
}

void hardship_begin(const char *name, int64_t n) {
    if (strcmp(name, "quota") == 0) {
        hardship.has_quota = true;
    } else if (strcmp(name, "code") == 0) {
        forbid_code();
    } else {
        backtrace(&(void *){0}, 1); /* its first call opens a library */
        hardship.left = n;
        hardship.lasts = name[strlen(name) - 1] == 's';
        hardship.scarce = starts_with(name, "thread") ? THREADS : MEMORY;
    }
}

bool hardship_end(void) {
    hardship.scarce = NOTHING;
    return atomic_exchange(&hardship.struck, false);
}

__attribute__((constructor)) static void begin_by_variable(void) {
    const char *setting = getenv("HARDSHIP");
    char name[16];
    if (setting && sscanf(setting, "%15s", name) == 1)
        hardship_begin(name, strtoll(setting + strlen(name), NULL, 10));
}

__attribute__((destructor)) static void tell_if_struck(void) {
    if (hardship_end())
        fputs("struck\n", stderr);
}

hardship_memory hardship_measure(void) {
    char text[128], *rest;
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(text, sizeof text, file))
        abort();
    fclose(file);
    int64_t page = sysconf(_SC_PAGESIZE), mapped = strtoll(text, &rest, 10);
    struct mallinfo2 heap = mallinfo2();
    return (hardship_memory){(int64_t)(heap.uordblks + heap.hblkhd), page * mapped,
                             page * strtoll(rest, NULL, 10)};
}
