/* Opens a CUDA library afresh for each call. */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

static int call(int x, int bytes) {
    void *library = dlopen("./plugin.so", RTLD_NOW);
    int (*add)(int, int) = (int (*)(int, int))dlsym(library, "add_on_device");
    int result = add(x, bytes);
    dlclose(library);
    return result;
}

static void pause_and_load(void *unused) {
    (void)unused;
    usleep(100000);
    dlclose(dlopen(NULL, RTLD_NOW));
}

/* Work that needs the loader is queued at dlclose, and still is at exit. */
static int leave_work(void) {
    void *library = dlopen("./plugin.so", RTLD_NOW);
    ((void (*)(void (*)(void *)))dlsym(library, "greet_after"))(pause_and_load);
    return dlclose(library);
}

int main(int count, char **arguments) {
    (void)arguments;
    if (count > 1)
        return leave_work();
    printf("%d ", call(1, 4));
    printf("%d ", call(3, 4));
    printf("%d\n", call(1, 2));
    return 0;
}
