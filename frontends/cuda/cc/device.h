/* Device code as LLVM IR: reading it, linking it and translating it. */
#ifndef CC_DEVICE_H
#define CC_DEVICE_H

#include "frontends/cuda/cc/basics.h"
#include "frontends/cuda/translate/translate.h"

/* `name` is the file that errors blame. */
LLVMModuleRef device_parse(cc_bytes bitcode, const char *name);

/* Moves `other` into `ir`, which may be NULL, and gives the whole. */
LLVMModuleRef device_merge(LLVMModuleRef ir, LLVMModuleRef other);

/* Whether `other` defines something that `ir` uses and lacks; or that `ir` defines too, where only
 * one of them may. */
bool device_supplies(LLVMModuleRef ir, LLVMModuleRef other);
bool device_clashes(LLVMModuleRef ir, LLVMModuleRef other);

/* Gives an image or a module, and disposes of the IR. */
cc_bytes device_translate(LLVMModuleRef ir, cuda_options options);

#endif
