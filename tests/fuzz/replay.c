/* Stands in for libFuzzer in an ordinary build: gives a target each file that a pattern matches. */
#include "tests/fuzz/fuzz.h"

#include <glob.h>
#include <stdio.h>

static void replay(const char *path) {
    static uint8_t data[1 << 20];
    fprintf(stderr, "%s\n", path);
    FILE *file = fopen(path, "rb");
    REQUIRE(file);
    size_t size = fread(data, 1, sizeof data, file);
    REQUIRE(feof(file));
    fclose(file);
    LLVMFuzzerTestOneInput(data, size);
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        glob_t found;
        REQUIRE(glob(argv[i], 0, NULL, &found) == 0);
        for (size_t k = 0; k < found.gl_pathc; k++)
            replay(found.gl_pathv[k]);
        globfree(&found);
    }
}
