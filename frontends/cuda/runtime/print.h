/* The host's half of a kernel's printf. Formats and strings are in device memory, which is out of
 * reach during a launch; so records are kept until it has ended, as they are in CUDA. */
#ifndef CUDA_RUNTIME_PRINT_H
#define CUDA_RUNTIME_PRINT_H

/* A kernel_print_callback, for the lines that image.h describes. */
void cuda_keep_record(void *unused, const char *line);

/* From the job whose launch has ended: writes them to standard output. */
void cuda_print_records(void);

#endif
