#include <kernelcast.h>
#include <stdio.h>

int main(void) {
    float a[] = {1, 2}, b[] = {10, 20}, out[2] = {0};
    int64_t n = 2;
#include "c-1"
    return out[0] != 11 || out[1] != 22;
}
