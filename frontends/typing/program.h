/* What outlives a compilation. */
#ifndef FRONTENDS_TYPING_PROGRAM_H
#define FRONTENDS_TYPING_PROGRAM_H

#include "frontends/typing/emit.h"

/* Takes over the module. Gives NULL, with the typer's memory marked as failed, if that runs out. */
kernel_program *program_create(const emitter *e, kernel_module *module);

#endif
