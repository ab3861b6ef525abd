#include <kernelcast_context.h>

int main(void) {
    double data[2] = {0};
    int64_t n = 2;
#include "c-1"
    return !noise || !(data[1] > 0 && data[1] < 1);
}
