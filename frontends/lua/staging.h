/* Copies a launch's tables into arrays, and the results back. */
#ifndef FRONTENDS_LUA_STAGING_H
#define FRONTENDS_LUA_STAGING_H

#include "frontends/lua/variant.h"

typedef struct klua_copy {
    kernel_view view;
    int table; /* where it is on the stack; 0 if the binding is not fed by a table */
    int owner; /* the first binding that the table feeds, which has the rest; or -1 */
    bool read, written;
    char *before; /* if it is written, what the view held before the launch */
} klua_copy;

/* Gives a copy for each binding, and pushes what keeps them; or NULL if there are no tables. The
 * values of the variant's objects are on the stack from `base` up. */
klua_copy *klua_stage_tables(lua_State *L, const klua_variant *variant, int base);

void klua_commit_tables(lua_State *L, const klua_copy *copies, int count);

#endif
