/* Opens a CUDA library afresh for each call. */
#include <dlfcn.h>
#include <stdio.h>

static int call(int x, int bytes) {
    void *library = dlopen("./plugin.so", RTLD_NOW);
    int (*add)(int, int) = (int (*)(int, int))dlsym(library, "add_on_device");
    int result = add(x, bytes);
    dlclose(library);
    return result;
}

int main(void) {
    printf("%d ", call(1, 4));
    printf("%d ", call(3, 4));
    printf("%d\n", call(1, 2));
    return 0;
}
