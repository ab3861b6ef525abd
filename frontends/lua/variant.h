/* A variant is a kernel that is ready to launch: a function compiled for one set of types, or one
 * loaded from a module. It is a userdata, whose user value keeps all that it points to. */
#ifndef FRONTENDS_LUA_VARIANT_H
#define FRONTENDS_LUA_VARIANT_H

#include "frontends/lua/objects.h"

/* A parameter, and the value that feeds it. */
typedef struct klua_binding {
    kernel_parameter parameter;
    const char *path; /* what the user calls it */
    int object;
} klua_binding;

typedef struct klua_variant {
    kernel_program *program; /* NULL if it was loaded */
    kernel_module *module;   /* the program's, if there is one */
    kernel_instance *instance;
    bool has_unit; /* whether the instance was left with a unit other than the default */
    int argument_count, object_count, binding_count;
    klua_object *objects;
    klua_binding *bindings;
} klua_variant;

/* Pushes an empty variant, and then the table that it keeps. */
klua_variant *klua_push_variant(lua_State *L);

/* Makes the instance and the bindings of a variant that has a module, or raises. */
void klua_variant_instantiate(lua_State *L, klua_variant *variant, int keep, const char *name);

typedef struct klua_request {
    const char *name;
    bool fast_math;
    kernel_range range;
    bool freeze; /* compile in the numbers that are not arguments */
} klua_request;

/* Compiles the function at `base` for the arguments between it and the top. Pushes the values of
 * the other objects, and then the variant; or raises. */
klua_variant *klua_compile(lua_State *L, int base, const klua_request *request);

#endif
