/* The Lua values that a compiled kernel depends on: how to reach each, and what must hold of it.
 *
 * The objects of a kernel are a list, in which each comes after its parent. The first is the
 * function, and then come the arguments. A launch pushes their values in that order. */
#ifndef FRONTENDS_LUA_OBJECTS_H
#define FRONTENDS_LUA_OBJECTS_H

#include "frontends/lua/common.h"
#include "kernelcast_typing.h"

typedef enum klua_step {
    KLUA_GIVEN,   /* the function or an argument */
    KLUA_UPVALUE, /* upvalue `index` of the parent, from 0 */
    KLUA_GLOBAL,  /* field `name` of that upvalue */
    KLUA_FIELD,   /* parent[name] */
    KLUA_ITEM,    /* parent[index] */
} klua_step;

/* What a value is, as far as the compiler can tell. */
typedef struct klua_facts {
    kernel_kind kind;
    int lua_type;
    kernel_type type;
    int rank, length;
    int64_t extent[KERNEL_MAX_RANK];
    uint64_t bits;    /* of a number or a boolean */
    const char *text; /* a string, a builtin's name, or a function's dump */
    size_t text_size;
    const void *identity; /* of a table, a userdata or a Lua function */
} klua_facts;

typedef struct klua_object {
    klua_step step;
    int parent;
    const char *name;
    lua_Integer index;

    bool described; /* if not, the rest is unset, and any value will do */
    klua_facts facts;
    int twin;                /* the first object that has the same identity, which may be itself */
    bool pinned;             /* the value of a number was compiled in */
    unsigned pinned_extents; /* a bit for each extent that was */
} klua_object;

/* Pushes an object's value, given its parent's. This may call metamethods. */
void klua_push_object(lua_State *L, int parent, const klua_object *object);

/* The text in the facts lasts as long as the value. */
void klua_observe(lua_State *L, int index, klua_facts *facts);

/* Given the function and its arguments from `base` up to the top, pushes the other objects. It
 * stops and gives false at the first that is not as it was. */
bool klua_objects_hold(lua_State *L, int base, const klua_object *objects, int count);

#endif
