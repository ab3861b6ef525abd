/* What is the same across a whole group, in a kernel that is about to be cut into phases. A value
 * that is still can be computed for the group by code that no item runs, and a region of the spine
 * that is not divergent can be real control flow around the phases. */
#ifndef TRANSLATOR_PHASES_SPINE_H
#define TRANSLATOR_PHASES_SPINE_H

#include "translator/axes.h"

typedef struct ir_group_axes {
    const ir_function *f;
    const ir_axes *of;
    const ir_value *parts_at; /* by region: before this, all items that entered it are active */
    /* By region, and for the top level: it syncs, or it has results or exits that are worth knowing
     * to be the same for all. */
    const bool *spine;
} ir_group_axes;

/* A failure shows in the context. */
ir_group_axes ir_analyse_group(const ir_function *f);

/* Whether some of the group's items may be inactive at an instruction. */
bool ir_is_parted(const ir_group_axes *group, ir_value v);

#endif
