/* Where the compiler finds clang, and the headers and libraries that programs are built with. */
#ifndef CC_PLACES_H
#define CC_PLACES_H

const char *places_clang(void);

/* A folder laid out like NVIDIA's toolkit, through which the rest of ours is found. */
const char *places_toolkit(void);
const char *places_headers(void);

/* A folder of headers that are named as NVIDIA's, and stop the build. */
const char *places_absent_headers(void);

/* Each is a shared library's path. OpenMP may be absent, and is then NULL. */
const char *places_runtime(void);
const char *places_blas(void);
const char *places_openmp(void);

#endif
