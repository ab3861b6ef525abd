#include <kernelcast_builder.h>
#include <stdio.h>

int main(void) {
#include "c-1"
    return !module;
}
