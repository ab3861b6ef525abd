/* No Lua code runs between the first binding and the end of the launch, not even a finalizer. So
 * one instance serves a variant, and the host cannot revoke an array that is bound. */
#include "frontends/lua/launch.h"

#include "frontends/lua/array.h"
#include "frontends/lua/messages.h"
#include "frontends/lua/staging.h"

/* ---- Binding ---- */

static _Noreturn void fail_value(lua_State *L, const klua_binding *binding, int value,
                                 const char *wanted) {
    klua_fail(L, "'%s' must be %s, not a %s value", binding->path, wanted, luaL_typename(L, value));
}

static kernel_status bind_scalar(lua_State *L, kernel_instance *instance,
                                 const klua_binding *binding, int value) {
    const kernel_parameter *parameter = &binding->parameter;
    bool boolean = parameter->type == KERNEL_BOOL;
    if (lua_type(L, value) != (boolean ? LUA_TBOOLEAN : LUA_TNUMBER))
        fail_value(L, binding, value, boolean ? "a boolean" : "a number");
    if (boolean)
        return kernel_bind_int(instance, parameter->name, lua_toboolean(L, value));
    int whole = 0;
    lua_Integer integer = parameter->type < KERNEL_F32 ? lua_tointegerx(L, value, &whole) : 0;
    if (!whole)
        return kernel_bind_float(instance, parameter->name, lua_tonumber(L, value));
    /* As in string.pack, a negative integer stands for a u64 from 2^63 up. */
    return parameter->type == KERNEL_U64
               ? kernel_bind_uint(instance, parameter->name, (uint64_t)integer)
               : kernel_bind_int(instance, parameter->name, integer);
}

static kernel_status bind_value(lua_State *L, kernel_instance *instance,
                                const klua_binding *binding, int value) {
    const kernel_parameter *parameter = &binding->parameter;
    if (!parameter->rank)
        return bind_scalar(L, instance, binding, value);
    if (parameter->local) {
        int64_t extent[KERNEL_MAX_RANK];
        int rank = klua_read_integers(L, value, binding->path, KERNEL_MAX_RANK, extent);
        return kernel_bind_local(instance, parameter->name, rank, extent);
    }
    const kernel_view *view = klua_array_view(L, value);
    if (!view)
        fail_value(L, binding, value, "an array or a table");
    if (view->read_only && parameter->written)
        klua_fail(L, "the kernel writes to '%s', but that array is read-only", binding->path);
    return kernel_bind_array(instance, parameter->name, *view);
}

static void bind_all(lua_State *L, const klua_variant *variant, int base, const klua_copy *copies) {
    for (int i = 0; i < variant->binding_count; i++) {
        const klua_binding *binding = &variant->bindings[i];
        if (copies && copies[i].table
                ? kernel_bind_array(variant->instance, binding->parameter.name, copies[i].view)
                : bind_value(L, variant->instance, binding, base + binding->object))
            klua_fail_launch(L, variant->program);
    }
}

/* ---- Interruption ---- */

klua_watch klua_begin_watch(lua_State *L) {
    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    lua_State *main = lua_tothread(L, -1);
    lua_pop(L, 1);
    return (klua_watch){main, lua_gethook(main)};
}

static bool may_go_on(void *user, double done) {
    (void)done;
    const klua_watch *watch = user;
    return lua_gethook(watch->main) == watch->hook;
}

static int do_nothing(lua_State *L) {
    (void)L;
    return 0;
}

/* A call lets the hook raise its own error now, and not a second one after ours. */
static _Noreturn void fail_interrupted(lua_State *L) {
    lua_pushcfunction(L, do_nothing);
    lua_call(L, 0, 0);
    klua_fail(L, "interrupted!");
}

/* ---- Running ---- */

static void push_report(lua_State *L, const kernel_report *report) {
    lua_createtable(L, 0, 4);
    klua_set_string(L, "unit", report->unit);
    klua_set_string(L, "reason", report->reason);
    klua_set_string(L, "schedule", report->schedule);
    lua_pushinteger(L, report->interpreted);
    lua_setfield(L, -2, "interpreted");
}

void klua_launch(lua_State *L, klua_variant *variant, int base, const klua_launch_options *options,
                 klua_watch *watch) {
    const klua_copy *copies = klua_stage_tables(L, variant, base);
    kernel_instance *instance = variant->instance;
    if (options->unit || variant->has_unit) {
        if (kernel_set_unit(instance, options->unit))
            klua_fail_last(L);
        variant->has_unit = options->unit;
    }
    bind_all(L, variant, base, copies);
    kernel_set_poll(instance, may_go_on, watch);
    kernel_status status = kernel_execute_passes(instance, options->range, options->passes);
    if (status == KERNEL_ERROR_CANCELLED)
        fail_interrupted(L);
    if (status)
        klua_fail_launch(L, variant->program);
    klua_commit_tables(L, copies, variant->binding_count);
    push_report(L, kernel_get_report(instance));
}
