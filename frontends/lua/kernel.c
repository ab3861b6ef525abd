/* A kernel is a function and the variants that have been compiled from it, or one variant that was
 * loaded. */
#include "frontends/lua/kernel.h"

#include "frontends/lua/launch.h"
#include "frontends/lua/messages.h"
#include "frontends/lua/walker.h"

#include <stdlib.h>
#include <string.h>

/* The one that has gone unused for longest makes room for the next. */
enum { MAX_VARIANTS = 64 };

/* A kernel's user values. The variants are a list, with the latest used first. */
enum { FUNCTION = 1, VARIANTS, NAME, UNIT };
enum { USER_VALUES = UNIT };

/* Where a method finds its kernel. */
enum { SELF = 1 };

typedef struct kernel {
    const char *name, *unit;
    bool fast_math, loaded;
} kernel;

static const klua_class kernel_class;

static kernel *check_self(lua_State *L) {
    kernel *k = klua_to_object(L, SELF, &kernel_class);
    if (!k)
        klua_fail(L, "call a kernel's methods with a colon, as in k:execute(range, ...)");
    return k;
}

/* ---- Choosing a variant ---- */

/* Puts the variant on top at the head of the list, over the place `from`. */
static void promote(lua_State *L, int list, lua_Integer from) {
    for (lua_Integer i = from; i > 1; i--) {
        lua_rawgeti(L, list, i - 1);
        lua_rawseti(L, list, i);
    }
    lua_pushvalue(L, -1);
    lua_rawseti(L, list, 1);
}

/* While it is tried, a variant is kept in the slot below the list, in case a metamethod launches
 * the kernel so often that it is dropped. */
static klua_variant *find_variant(lua_State *L, int base, kernel_range range) {
    int top = lua_gettop(L), list = base - 1, slot = base - 2;
    for (lua_Integer i = 1; lua_rawgeti(L, list, i) != LUA_TNIL; i++) {
        klua_variant *v = lua_touserdata(L, -1);
        lua_replace(L, slot);
        if (v->program && v->argument_count == top - base &&
            kernel_program_suits(v->program, range) &&
            klua_objects_hold(L, base, v->objects, v->object_count)) {
            if (i > 1) {
                lua_pushvalue(L, slot);
                promote(L, list, i);
            }
            return v;
        }
        lua_settop(L, top);
    }
    lua_settop(L, top);
    return NULL;
}

static klua_variant *loaded_variant(lua_State *L, int base) {
    int given = lua_gettop(L) - base;
    lua_rawgeti(L, base - 1, 1);
    klua_variant *v = lua_touserdata(L, -1);
    lua_replace(L, base - 2);
    if (given == v->binding_count)
        return v;
    luaL_Buffer names;
    luaL_buffinit(L, &names);
    for (int i = 0; i < v->binding_count; i++) {
        luaL_addstring(&names, i ? ", " : "");
        luaL_addstring(&names, v->bindings[i].path);
    }
    luaL_pushresult(&names);
    klua_fail(L, "the kernel takes %d arguments (%s), but was given %d", v->binding_count,
              lua_tostring(L, -1), given);
}

/* Puts a slot for a variant, the list of them and the function before the arguments, which start at
 * `first`. Gives the function's index. */
static int open_call(lua_State *L, int first) {
    lua_pushnil(L);
    lua_getiuservalue(L, SELF, VARIANTS);
    lua_getiuservalue(L, SELF, FUNCTION);
    lua_rotate(L, first, 3);
    return first + 2;
}

/* Leaves the variant in its slot, and the values of its objects on the stack from `base` up. */
static klua_variant *choose_variant(lua_State *L, const kernel *k, int base, kernel_range range) {
    if (k->loaded)
        return loaded_variant(L, base);
    klua_variant *v = find_variant(L, base, range);
    if (v)
        return v;
    v = klua_compile(L, base, &(klua_request){k->name, k->fast_math, .range = range});
    lua_Integer count = (lua_Integer)lua_rawlen(L, base - 1);
    promote(L, base - 1, count < MAX_VARIANTS ? count + 1 : count);
    lua_replace(L, base - 2);
    return v;
}

/* ---- Methods ---- */

/* Reads the range at `index`, and finds the variant for the arguments after it. */
static void prepare(lua_State *L, const kernel *k, int index, klua_launch *launch) {
    launch->watch = klua_begin_watch(L);
    klua_launch_options *options = &launch->options;
    klua_read_launch_options(L, index, options);
    if (!options->unit)
        options->unit = k->unit;
    launch->base = open_call(L, (options->progress ? options->progress : index) + 1);
    launch->slot = launch->base - 2;
    launch->variant = choose_variant(L, k, launch->base, options->range);
}

static int method_execute(lua_State *L) {
    klua_launch launch;
    prepare(L, check_self(L), 2, &launch);
    klua_launch_now(L, &launch);
    return 1;
}

void klua_queue_kernel(lua_State *L) {
    const kernel *k = klua_check_object(L, 2, &kernel_class);
    lua_pushvalue(L, 1);
    lua_copy(L, 2, SELF);
    lua_replace(L, 2);
    klua_launch launch;
    prepare(L, k, 3, &launch);
    klua_launch_later(L, &launch, 2);
}

/* A loaded kernel has one form, and so needs no arguments. A frozen variant is not kept. */
static const klua_variant *variant_to_inspect(lua_State *L, bool freeze) {
    const kernel *k = check_self(L);
    int base = open_call(L, 2);
    if (k->loaded) {
        lua_rawgeti(L, base - 1, 1);
        return lua_touserdata(L, -1);
    }
    if (freeze)
        return klua_compile(L, base, &(klua_request){k->name, k->fast_math, .freeze = true});
    return choose_variant(L, k, base, (kernel_range){0});
}

typedef struct bytes {
    char *data;
    size_t size;
} bytes;

static int push_bytes(lua_State *L) {
    const bytes *b = lua_touserdata(L, 1);
    lua_pushlstring(L, b->data, b->size);
    return 1;
}

/* Returns what the library allocated as a string, and frees it even if that fails. */
static int return_and_free(lua_State *L, bytes b) {
    if (!b.data)
        klua_fail_last(L);
    lua_pushcfunction(L, push_bytes);
    lua_pushlightuserdata(L, &b);
    int status = lua_pcall(L, 1, 1, 0);
    free(b.data);
    return status == LUA_OK ? 1 : lua_error(L);
}

static int method_bytecode(lua_State *L) {
    const klua_variant *v = variant_to_inspect(L, true);
    if (!v->module)
        klua_fail(L, "the kernel has been collected");
    bytes b = {0};
    b.data = kernel_module_binary(v->module, &b.size);
    return return_and_free(L, b);
}

static int method_opencl(lua_State *L) {
    char *text = kernel_translate(variant_to_inspect(L, false)->instance, KERNEL_FORM_OPENCL);
    return return_and_free(L, (bytes){text, text ? strlen(text) : 0});
}

static int method_tostring(lua_State *L) {
    lua_pushfstring(L, "kernelcast.kernel(%s)", check_self(L)->name);
    return 1;
}

static int method_call(lua_State *L) {
    klua_fail(L, "a kernel is launched with a range, as in k:execute(#out, a, b, out)");
}

static const klua_class kernel_class = {
    "kernelcast.kernel",
    (const luaL_Reg[]){
        {"execute", method_execute}, {"bytecode", method_bytecode}, {"opencl", method_opencl}, {0}},
    (const luaL_Reg[]){{"__tostring", method_tostring}, {"__call", method_call}, {0}},
};

/* ---- Making kernels ---- */

/* The string on top becomes a user value of the kernel beneath it. */
static const char *pop_string(lua_State *L, int user_value) {
    const char *text = lua_tostring(L, -1);
    lua_setiuservalue(L, -2, user_value);
    return text;
}

/* Pushes a kernel with the options that are the second argument. */
static kernel *push_kernel(lua_State *L, const char *known_options) {
    klua_check_options(L, 2, known_options);
    kernel *k = lua_newuserdatauv(L, sizeof *k, USER_VALUES);
    *k = (kernel){0};
    klua_push_option(L, 2, "name", LUA_TSTRING);
    k->name = pop_string(L, NAME);
    klua_push_option(L, 2, "unit", LUA_TSTRING);
    k->unit = pop_string(L, UNIT);
    klua_push_option(L, 2, "fastmath", LUA_TBOOLEAN);
    k->fast_math = lua_toboolean(L, -1);
    lua_pop(L, 1);
    lua_newtable(L);
    lua_setiuservalue(L, -2, VARIANTS);
    klua_set_class(L, &kernel_class);
    return k;
}

int klua_new_kernel(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    luaL_argcheck(L, !lua_iscfunction(L, 1), 1, "a kernel must be written in Lua, not in C");
    kernel *k = push_kernel(L, "fastmath, name, unit");
    k->name = k->name ? k->name : KLUA_NAMELESS;
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, FUNCTION);
    return 1;
}

/* Both forms of a module have a line break, which a path is taken not to have. */
int klua_load_kernel(lua_State *L) {
    size_t size;
    const char *source = luaL_checklstring(L, 1, &size);
    kernel *k = push_kernel(L, "name, unit");
    int self = lua_gettop(L);
    lua_getiuservalue(L, self, VARIANTS);
    klua_variant *v = klua_push_variant(L);
    bool is_path = strcspn(source, "\n") == size;
    v->module =
        is_path ? kernel_module_load(source) : kernel_module_parse(source, size, "(string)");
    klua_variant_instantiate(L, v, lua_gettop(L), k->name);
    lua_pushstring(L, k->name ? k->name : kernel_module_kernel(v->module, 0));
    k->name = lua_tostring(L, -1);
    lua_setiuservalue(L, self, NAME);
    k->loaded = true;
    lua_pop(L, 1);
    lua_rawseti(L, self + 1, 1);
    lua_settop(L, self);
    return 1;
}
