/* A context is a unit, a type and a random generator. It makes arrays on that unit. */
#include "frontends/lua/context.h"

#include "frontends/lua/array.h"
#include "frontends/lua/messages.h"
#include "frontends/lua/options.h"
#include "kernelcast_context.h"

#include <string.h>
#include <sys/random.h>

enum { SELF = 1 };

/* The userdata is a pointer to the owner. */
static const klua_class context_class;

static const klua_owner *check_owner(lua_State *L) {
    return *(klua_owner **)klua_check_object(L, SELF, &context_class);
}

static kernel_context *check_context(lua_State *L) {
    return klua_owned(L, check_owner(L));
}

/* ---- Arrays ---- */

typedef struct request {
    const klua_owner *owner; /* which an allocation may release; the library refuses NULL */
    kernel_fill fill;
} request;

static kernel_array *make_array(const kernel_view *shape, const void *user) {
    const request *r = user;
    return kernel_context_array(r->owner->object, r->fill, shape->rank, shape->extent);
}

/* Given a shape it makes an array, and given an array it fills that. */
static int return_filled(lua_State *L, kernel_fill fill) {
    kernel_context *context = check_context(L);
    if (lua_gettop(L) == 2 && klua_to_array(L, 2)) {
        kernel_view view = klua_check_writable(L, 2)->view;
        klua_array_claim(L, 2, 0, true);
        if (kernel_context_fill(context, view, fill))
            klua_fail_last(L);
        return 1;
    }
    kernel_view shape = {.type = kernel_context_describe(context).type};
    klua_read_shape(L, 2, &shape);
    klua_push_resident(L, shape, make_array, &(request){check_owner(L), fill});
    return 1;
}

static int context_zeros(lua_State *L) {
    return return_filled(L, KERNEL_ZEROS);
}

static int context_rand(lua_State *L) {
    return return_filled(L, KERNEL_UNIFORM);
}

static int context_randn(lua_State *L) {
    return return_filled(L, KERNEL_NORMAL);
}

static int context_randexp(lua_State *L) {
    return return_filled(L, KERNEL_EXPONENTIAL);
}

/* ---- Fields. As in string.pack, a negative integer stands for a u64 from 2^63 up. ---- */

static bool is_key(lua_State *L, const char *name) {
    return lua_type(L, 2) == LUA_TSTRING && strcmp(lua_tostring(L, 2), name) == 0;
}

static int context_index(lua_State *L) {
    kernel_context_info info = kernel_context_describe(check_context(L));
    lua_settop(L, 2);
    if (is_key(L, "unit"))
        lua_pushstring(L, info.unit);
    else if (is_key(L, "dtype"))
        lua_pushstring(L, kernel_type_name(info.type));
    else if (is_key(L, "seed"))
        lua_pushinteger(L, (lua_Integer)info.seed);
    else if (is_key(L, "counter"))
        lua_pushinteger(L, (lua_Integer)info.counter);
    else
        lua_rawget(L, lua_upvalueindex(1));
    return 1;
}

static int context_newindex(lua_State *L) {
    kernel_context *context = check_context(L);
    if (!is_key(L, "counter"))
        klua_fail(L, "only a context's counter can be set; for the rest, make another");
    kernel_context_seek(context, (uint64_t)klua_check_integer(L, 3, "the counter"));
    return 0;
}

static int context_tostring(lua_State *L) {
    kernel_context_info info = kernel_context_describe(check_context(L));
    lua_pushfstring(L, "kernelcast.context(%s, %s)", info.unit, kernel_type_name(info.type));
    return 1;
}

static const klua_class context_class = {
    "kernelcast.context",
    (const luaL_Reg[]){{"empty", context_zeros},
                       {"zeros", context_zeros},
                       {"rand", context_rand},
                       {"randn", context_randn},
                       {"randexp", context_randexp},
                       {0}},
    (const luaL_Reg[]){{"__index", context_index},
                       {"__newindex", context_newindex},
                       {"__tostring", context_tostring},
                       {0}},
};

/* ---- Making one ---- */

static uint64_t read_seed(lua_State *L, int options) {
    uint64_t seed;
    if (lua_getfield(L, options, "seed") != LUA_TNIL)
        return (uint64_t)klua_check_integer(L, -1, "the seed");
    if (getentropy(&seed, sizeof seed) != 0)
        klua_fail(L, "the system has no random seed to give; pass one, as in {seed = 1}");
    return seed;
}

static void free_context(void *context) {
    kernel_context_free(context);
}

int klua_new_context(lua_State *L) {
    static const klua_owned_type owned = {"context", free_context};
    const char *units = klua_check_units(L, 1);
    klua_check_options(L, 2, "dtype, seed");
    klua_push_option(L, 2, "dtype", LUA_TSTRING);
    kernel_type type = lua_isnil(L, -1) ? KERNEL_F64 : klua_find_type(L, lua_tostring(L, -1));
    uint64_t seed = read_seed(L, 2);
    klua_owner **owner = lua_newuserdatauv(L, sizeof(klua_owner *), 1);
    *owner = klua_attach_owner(L, &owned, 0);
    (*owner)->object = kernel_context_create(units, type, seed);
    if (!(*owner)->object)
        klua_fail_last(L);
    klua_set_class(L, &context_class);
    return 1;
}
