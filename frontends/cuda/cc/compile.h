/* Turns one source into an object, IR, preprocessed text or a rule for make. */
#ifndef CC_COMPILE_H
#define CC_COMPILE_H

#include "frontends/cuda/cc/device.h"
#include "frontends/cuda/cc/options.h"

typedef struct compile_job {
    const cc_options *options;
    cc_input source;
    const char *rules;  /* the file to which its dependencies are added, or NULL */
    const char *target; /* what depends on them, unless -MT says otherwise */
} compile_job;

void compile_object(const compile_job *job, const char *object);
LLVMModuleRef compile_device(const compile_job *job);
cc_bytes compile_preprocess(const compile_job *job);
void compile_dependencies(const compile_job *job);

#endif
