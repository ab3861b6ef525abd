/* No Lua code runs, not even a finalizer, from the first binding until the launch has ended or has
 * been queued. So one instance serves a variant, and the host cannot revoke an array that is bound.
 * A launch that reports its progress does run Lua code, and so is queued and then waited for. */
#include "frontends/lua/launch.h"

#include "frontends/lua/array.h"
#include "frontends/lua/messages.h"
#include "frontends/lua/report.h"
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

/* `work` is where the work is on the stack, or 0 if the launch is not queued. */
static kernel_status bind_value(lua_State *L, kernel_instance *instance,
                                const klua_binding *binding, int value, int work) {
    const kernel_parameter *parameter = &binding->parameter;
    if (!parameter->rank)
        return bind_scalar(L, instance, binding, value);
    if (parameter->local) {
        int64_t extent[KERNEL_MAX_RANK];
        int rank = klua_read_integers(L, value, binding->path, KERNEL_MAX_RANK, extent);
        return kernel_bind_local(instance, parameter->name, rank, extent);
    }
    const klua_array *array = klua_to_array(L, value);
    if (!array)
        fail_value(L, binding, value, "an array or a table");
    klua_array_claim(L, value, work, parameter->written);
    if (array->view.read_only && parameter->written)
        klua_fail(L, "the kernel writes to '%s', but that array is read-only", binding->path);
    return kernel_bind_array(instance, parameter->name, array->view);
}

static void bind_all(lua_State *L, const klua_launch *launch, const klua_copy *copies, int work) {
    klua_variant *variant = launch->variant;
    if (launch->options.unit || variant->has_unit) {
        if (kernel_set_unit(variant->instance, launch->options.unit))
            klua_fail_last(L);
        variant->has_unit = launch->options.unit;
    }
    for (int i = 0; i < variant->binding_count; i++) {
        const klua_binding *binding = &variant->bindings[i];
        if (copies && copies[i].table
                ? kernel_bind_array(variant->instance, binding->parameter.name, copies[i].view)
                : bind_value(L, variant->instance, binding, launch->base + binding->object, work))
            klua_fail_launch(L, variant->program, kernel_last_error());
    }
}

/* ---- Queueing ---- */

/* Pushes the work, which keeps the copies of tables. They are on the stack from `staged` up. */
static int queue(lua_State *L, const klua_launch *launch, int stream, const klua_copy *copies,
                 int staged) {
    const klua_variant *variant = launch->variant;
    klua_push_work(L, stream, variant->binding_count);
    int work = lua_gettop(L);
    lua_pushvalue(L, launch->slot);
    lua_setiuservalue(L, work, KLUA_WORK_VARIANT);
    for (int i = staged; i < work; i++) {
        lua_pushvalue(L, i);
        klua_work_keep(L, work);
    }
    bind_all(L, launch, copies, work);
    kernel_set_poll(variant->instance, NULL, NULL);
    kernel_event *event = kernel_stream_execute(klua_work_begin(L, work), variant->instance,
                                                launch->options.range, launch->options.passes);
    if (!klua_work_end(L, work, event))
        klua_fail_launch(L, variant->program, kernel_last_error());
    return work;
}

/* Nothing could make a read of a table wait, so it would silently give the old values. */
void klua_launch_later(lua_State *L, klua_launch *launch, int stream) {
    if (launch->options.progress)
        klua_fail(L, "a queued launch takes no 'progress' function; ask its event, as in "
                     "event:progress()");
    const klua_variant *variant = launch->variant;
    int staged = lua_gettop(L) + 1;
    const klua_copy *copies = klua_stage_tables(L, variant, launch->base);
    for (int i = 0; copies && i < variant->binding_count; i++)
        if (copies[i].table && variant->bindings[i].parameter.written)
            klua_fail(L,
                      "the kernel writes to '%s', but a queued launch cannot write to a plain "
                      "table; give it a kc.array",
                      variant->bindings[i].path);
    klua_work_hand_over(L, queue(L, launch, stream, copies, staged), &launch->watch);
}

/* ---- Running ---- */

/* Whether the function lets the launch go on. If it raises, so does this, once the launch ends. */
static bool tell_progress(lua_State *L, const klua_launch *launch, int stream, double done) {
    lua_pushvalue(L, launch->options.progress);
    lua_pushnumber(L, done);
    if (lua_pcall(L, 1, 1, 0) != LUA_OK) {
        klua_stream_abandon(L, stream);
        lua_error(L);
    }
    bool go_on = lua_isnil(L, -1) || lua_toboolean(L, -1);
    lua_pop(L, 1);
    return go_on;
}

static const kernel_report *run_with_progress(lua_State *L, const klua_launch *launch,
                                              const klua_copy *copies) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    klua_push_stream(L);
    int stream = lua_gettop(L), work = queue(L, launch, stream, copies, launch->base);
    kernel_event *event = ((klua_work *)lua_touserdata(L, work))->owner->object;
    while (!kernel_event_done(event, KLUA_WATCH_PERIOD) && !klua_is_interrupted(&launch->watch)) {
        if (!tell_progress(L, launch, stream, kernel_event_progress(event))) {
            kernel_event_cancel(event);
            break;
        }
    }
    klua_work_wait(L, work, &launch->watch);
    return kernel_event_report(event);
}

static bool may_go_on(void *watch, double done) {
    (void)done;
    return !klua_is_interrupted(watch);
}

static const kernel_report *run(lua_State *L, klua_launch *launch, const klua_copy *copies) {
    const klua_variant *variant = launch->variant;
    bind_all(L, launch, copies, 0);
    kernel_set_poll(variant->instance, may_go_on, &launch->watch);
    kernel_status status =
        kernel_execute_passes(variant->instance, launch->options.range, launch->options.passes);
    if (status == KERNEL_ERROR_CANCELLED && klua_is_interrupted(&launch->watch))
        klua_fail_interrupted(L);
    if (status)
        klua_fail_launch(L, variant->program, kernel_last_error());
    return kernel_get_report(variant->instance);
}

void klua_launch_now(lua_State *L, klua_launch *launch) {
    const klua_copy *copies = klua_stage_tables(L, launch->variant, launch->base);
    int count = launch->variant->binding_count;
    const kernel_report *report =
        launch->options.progress ? run_with_progress(L, launch, copies) : run(L, launch, copies);
    klua_commit_tables(L, copies, count);
    klua_push_report(L, report);
}
