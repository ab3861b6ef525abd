/* Gives an object of the library to Lua's collector, which is told what it weighs.
 *
 * An owner is a userdata that only its holder can reach, so a script cannot touch its finalizer.
 * Another finalizer may still reach the holder afterwards, and any allocation may run this one, so
 * ask for the object after the last allocation before its use. */
#ifndef FRONTENDS_LUA_OWNER_H
#define FRONTENDS_LUA_OWNER_H

#include "frontends/lua/common.h"

typedef struct klua_owned_type {
    const char *name;
    void (*release)(void *object);
} klua_owned_type;

typedef struct klua_owner {
    const klua_owned_type *type;
    void *object;
    size_t weight;
    bool busy; /* it is in use, and is released no sooner than the state closes */
    struct klua_estate *estate;
} klua_owner;

/* Call it before giving a finalizer to anything that must be finalized before the last owners. */
void klua_open_owners(lua_State *L);

/* Makes an empty owner the first user value of the holder on top, for an object of about `weight`
 * bytes. It collects garbage first if that much calls for it. */
klua_owner *klua_attach_owner(lua_State *L, const klua_owned_type *type, size_t weight);

void klua_release(klua_owner *owner);

/* The object. It raises if that has been released. */
void *klua_owned(lua_State *L, const klua_owner *owner);

#endif
