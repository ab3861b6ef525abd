/* The CUDA interface. A program's kernels come and go with its libraries, so a client is a handle
 * of plugin.cu. */
#include "tests/launch/fixture.h"
#include "tests/stress/interface.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *const interface_refusal_in_child = "initialization";

struct client {
    void *library;
    const char *(*launch)(int64_t items);
    void (*spin)(int32_t *started);
    const char *(*tour)(void);
};

static client open_library(void) {
    client self = {.library = dlopen(PLUGIN, RTLD_NOW)};
    REQUIRE(self.library != NULL);
    *(void **)&self.launch = dlsym(self.library, "launch");
    *(void **)&self.spin = dlsym(self.library, "spin");
    *(void **)&self.tour = dlsym(self.library, "tour");
    return self;
}

client *client_open(void) {
    client *self = zeroed(1, sizeof *self);
    *self = open_library();
    return self;
}

void client_close(client *self) {
    dlclose(self->library);
    free(self);
}

void client_renew(client *self) {
    dlclose(self->library);
    *self = open_library();
}

const char *client_launch(client *self, int64_t items) {
    return self->launch(items);
}

void client_collect(client *self) {
    (void)self;
}

void client_spin(client *self, int32_t *started) {
    self->spin(started);
}

/* What the kernels print goes to a pipe, and must be whole if the tour succeeds. */
const char *interface_tour(void) {
    static char failure[1024];
    char printed[64] = "";
    int ends[2], output = dup(STDOUT_FILENO);
    REQUIRE(output >= 0);
    REQUIRE(fflush(stdout) == 0 && pipe(ends) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0);
    client self = open_library();
    const char *result = self.tour();
    snprintf(failure, sizeof failure, "%s", result ? result : "");
    dlclose(self.library);
    REQUIRE(fflush(stdout) == 0 && dup2(output, STDOUT_FILENO) >= 0);
    close(output);
    close(ends[1]);
    REQUIRE(read(ends[0], printed, sizeof printed - 1) >= 0);
    close(ends[0]);
    REQUIRE(result || strcmp(printed, "first 128") == 0);
    return result ? failure : NULL;
}
