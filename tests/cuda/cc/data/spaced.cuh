#pragma once
#include "spaced.cuh"

#define ONE_THREAD << <1, 1 >> >

__managed__ int total;

template <class T> __global__ void add(T amount) {
    total += amount;
}
