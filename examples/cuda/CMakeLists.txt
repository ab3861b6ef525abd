# cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.20)
project(dot CXX)

find_package(Kernelcast REQUIRED)
kernelcast_add_executable(dot dot.cu)

enable_testing()
add_test(NAME dot COMMAND dot)
add_test(NAME dot-races COMMAND dot)
set_tests_properties(dot-races PROPERTIES ENVIRONMENT KERNELCAST_UNIT=check)
