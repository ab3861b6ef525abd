/* Answers the typing engine's questions about Lua's values, and records what it was told.
 *
 * Each answer is worked out under lua_pcall. A Lua error there is given to the engine as a refusal,
 * and raised again once kernel_compile has returned. */
#include "frontends/lua/variant.h"

#include "frontends/lua/builtins.h"
#include "frontends/lua/messages.h"
#include "frontends/lua/walker.h"

#include <string.h>

/* The engine takes a tuple apart, and each launch checks every part. */
enum { MAX_TUPLE_LENGTH = 256 };

/* The stack of an answer. Its tables are: the values of the objects, from 1; what the variant
 * keeps; and the set of tables of integers that must be arrays of floats. */
enum { SESSION = 1, VALUES, KEEP, WIDENED };

typedef struct session {
    lua_State *L;
    int values; /* where the three tables are on the stack of klua_compile */
    int error;  /* and where a Lua error is kept */
    bool raised;
    const klua_request *request;
    klua_variant *variant;
    int capacity;

    /* The question at hand, and its answer. */
    int object;
    kernel_key key;
    kernel_description *description;
    kernel_routine *routine;
    int member;
    const char *refusal;
} session;

/* Pops a value, and makes it the next object. */
static int add_object(lua_State *L, session *s, int values, klua_object object) {
    klua_variant *v = s->variant;
    if (v->object_count == s->capacity) {
        s->capacity = s->capacity ? 2 * s->capacity : 16;
        klua_object *larger =
            klua_keep_block(L, values + KEEP - VALUES, (size_t)s->capacity, sizeof *larger);
        for (int i = 0; i < v->object_count; i++)
            larger[i] = v->objects[i];
        v->objects = larger;
    }
    lua_rawseti(L, values, v->object_count + 1);
    v->objects[v->object_count] = object;
    return v->object_count++;
}

static int push_value(lua_State *L, int object) {
    lua_rawgeti(L, VALUES, object + 1);
    return lua_gettop(L);
}

/* The refusal is the string on top. */
static int refuse(lua_State *L, session *s) {
    s->refusal = klua_keep_string(L, KEEP, lua_tostring(L, -1));
    return 0;
}

/* ---- Answers ---- */

/* The engine may describe objects out of order, so twins are found once it has finished. */
static void record_facts(lua_State *L, klua_object *object, int value) {
    klua_facts *facts = &object->facts;
    klua_observe(L, value, facts);
    object->described = true;
    if (facts->kind == KERNEL_KIND_FUNCTION)
        klua_push_dump(L, value);
    else if (facts->kind == KERNEL_KIND_STRING)
        lua_pushvalue(L, value);
    else
        return;
    klua_keep(L, KEEP);
}

static kernel_description describe_facts(lua_State *L, const klua_facts *facts) {
    kernel_description description = {
        .kind = facts->kind,
        .type_name = lua_typename(L, facts->lua_type),
        .type = facts->type,
        .weak = facts->lua_type != LUA_TUSERDATA,
        .rank = facts->rank,
        .length = facts->length,
        .text = facts->kind == KERNEL_KIND_FUNCTION ? NULL : facts->text,
        .identity = facts->identity,
    };
    memcpy(description.extent, facts->extent, sizeof description.extent);
    if (facts->type == KERNEL_F64)
        memcpy(&description.real, &facts->bits, sizeof description.real);
    else
        description.integer = (int64_t)facts->bits;
    return description;
}

static bool is_constant(lua_State *L, const session *s, const klua_object *number) {
    if (number->step == KLUA_GIVEN)
        return false;
    return s->request->freeze || klua_is_math(L, push_value(L, number->parent));
}

static int answer_describe(lua_State *L) {
    session *s = lua_touserdata(L, SESSION);
    klua_object *object = &s->variant->objects[s->object];
    const klua_facts *facts = &object->facts;
    int value = push_value(L, s->object);
    record_facts(L, object, value);
    *s->description = describe_facts(L, facts);
    if (facts->kind == KERNEL_KIND_OTHER && facts->lua_type == LUA_TFUNCTION) {
        const char *name = object->name ? object->name : "?";
        lua_pushfstring(L, "'%s' is a C function that kernels cannot call\n%s", name,
                        strcmp(name, "random") == 0
                            ? "use kc.random(seed, counter), with a counter for each draw"
                            : "call it outside the kernel and pass the result, or write it in Lua");
        return refuse(L, s);
    }
    if (facts->kind == KERNEL_KIND_STRING && strlen(facts->text) != facts->text_size) {
        lua_pushliteral(L, KLUA_ZERO_IN_STRING);
        return refuse(L, s);
    }
    if (facts->length > MAX_TUPLE_LENGTH) {
        lua_pushfstring(L,
                        "this table has %d items, and is not numbers in rows of one length\n"
                        "keep each field in a table or a kc.array of its own",
                        facts->length);
        return refuse(L, s);
    }
    lua_pushvalue(L, value);
    if (lua_rawget(L, WIDENED) != LUA_TNIL && facts->kind == KERNEL_KIND_ARRAY)
        s->description->type = KERNEL_F64;
    if (facts->kind == KERNEL_KIND_NUMBER)
        s->description->constant = object->pinned = is_constant(L, s, object);
    return 0;
}

static klua_object step_for(const klua_object *parent, kernel_key key) {
    if (key.kind == KERNEL_KEY_OUTER && key.index < 0)
        return (klua_object){KLUA_GLOBAL, .index = klua_global_index((int)key.index)};
    if (key.kind == KERNEL_KEY_OUTER)
        return (klua_object){KLUA_UPVALUE, .index = key.index};
    if (key.kind == KERNEL_KEY_INDEX)
        return (klua_object){KLUA_ITEM,
                             .index = key.index + (parent->facts.kind == KERNEL_KIND_TUPLE)};
    return (klua_object){.step = KLUA_FIELD};
}

static int answer_member(lua_State *L) {
    session *s = lua_touserdata(L, SESSION);
    int parent = push_value(L, s->object);
    if (!s->variant->objects[s->object].described)
        record_facts(L, &s->variant->objects[s->object], parent);
    klua_object object = step_for(&s->variant->objects[s->object], s->key);
    object.parent = s->object;
    object.name = object.step == KLUA_ITEM ? NULL : klua_keep_string(L, KEEP, s->key.name);
    bool indexes = object.step == KLUA_FIELD || object.step == KLUA_ITEM;
    if (indexes && !lua_istable(L, parent) && luaL_getmetafield(L, parent, "__index") == LUA_TNIL) {
        lua_pushfstring(L, "attempt to index a %s value", luaL_typename(L, parent));
        return refuse(L, s);
    }
    klua_push_object(L, parent, &object);
    s->member = add_object(L, s, VALUES, object);
    return 0;
}

static int answer_walk(lua_State *L) {
    session *s = lua_touserdata(L, SESSION);
    const char *name = s->object ? s->variant->objects[s->object].name : s->request->name;
    klua_walk(L, push_value(L, s->object), name ? name : KLUA_NAMELESS, s->routine);
    return 0;
}

/* ---- Callbacks, none of which can raise ---- */

static const char *ask(session *s, lua_CFunction answer, kernel_object object) {
    lua_State *L = s->L;
    s->object = (int)object;
    s->refusal = NULL;
    if (!s->raised) {
        lua_pushcfunction(L, answer);
        lua_pushlightuserdata(L, s);
        for (int i = VALUES; i <= WIDENED; i++)
            lua_pushvalue(L, s->values + i - VALUES);
        s->raised = lua_pcall(L, WIDENED, 0, 0) != LUA_OK;
        if (s->raised)
            lua_replace(L, s->error);
    }
    return s->raised ? "Lua raised an error" : s->refusal;
}

static const char *describe(void *user, kernel_object object, kernel_description *description) {
    session *s = user;
    s->description = description;
    return ask(s, answer_describe, object);
}

static const char *member(void *user, kernel_object object, kernel_key key, kernel_object *found) {
    session *s = user;
    s->key = key;
    const char *refusal = ask(s, answer_member, object);
    *found = (kernel_object)s->member;
    return refusal;
}

static const char *walk(void *user, kernel_object function, kernel_routine *routine) {
    session *s = user;
    s->routine = routine;
    return ask(s, answer_walk, function);
}

/* ---- Compiling ---- */

static void compile_once(lua_State *L, session *s, int base) {
    klua_variant *v = s->variant;
    v->object_count = 0;
    kernel_object *arguments = klua_push_block(L, (size_t)v->argument_count, sizeof *arguments);
    for (int i = 0; i <= v->argument_count; i++) {
        lua_pushvalue(L, base + i);
        int object = add_object(L, s, s->values, (klua_object){.step = KLUA_GIVEN});
        if (i)
            arguments[i - 1] = (kernel_object)object;
    }
    kernel_diagnostic *diagnostic = klua_push_block(L, 1, sizeof *diagnostic);
    kernel_language language = {kernel_lua_rules(), describe, member, walk, s};
    kernel_request request = {.argument_count = v->argument_count,
                              .arguments = arguments,
                              .range = s->request->range,
                              .fast_math = s->request->fast_math};
    kernel_program_free(v->program);
    v->program = kernel_compile(&language, &request, diagnostic);
    if (s->raised) {
        lua_pushvalue(L, s->error);
        lua_error(L);
    }
    if (!v->program)
        klua_fail_compile(L, diagnostic, s->values, v->object_count);
    lua_pop(L, 2);
}

/* Marks each table of integers that was given floats, and says whether there was one. */
static bool widen_tables(lua_State *L, const session *s) {
    const kernel_program *program = s->variant->program;
    bool found = false;
    for (int i = 0; i < program->input_count; i++) {
        const kernel_input *input = &program->inputs[i];
        if (!input->given_floats || input->type != KERNEL_I64 ||
            s->variant->objects[input->object].facts.lua_type != LUA_TTABLE)
            continue;
        lua_rawgeti(L, s->values, (lua_Integer)input->object + 1);
        lua_pushboolean(L, true);
        lua_rawset(L, s->values + WIDENED - VALUES);
        found = true;
    }
    return found;
}

static void record_guards(klua_variant *v) {
    for (int i = 0; i < v->program->pin_count; i++) {
        const kernel_pin *pin = &v->program->pins[i];
        if (pin->dimension < 0)
            v->objects[pin->object].pinned = true;
        else
            v->objects[pin->object].pinned_extents |= 1u << pin->dimension;
    }
    for (int i = 0; i < v->object_count; i++) {
        klua_object *object = &v->objects[i];
        object->twin = 0;
        while (v->objects[object->twin].facts.identity != object->facts.identity)
            object->twin++;
    }
}

klua_variant *klua_compile(lua_State *L, int base, const klua_request *request) {
    int top = lua_gettop(L);
    luaL_checkstack(L, 2 * LUA_MINSTACK, NULL);
    session s = {L, .values = top + 2, .error = top + 5, .request = request};
    klua_variant *v = s.variant = klua_push_variant(L);
    v->argument_count = top - base;
    lua_newtable(L);
    lua_insert(L, s.values);
    lua_newtable(L);
    lua_pushnil(L);
    do
        compile_once(L, &s, base);
    while (widen_tables(L, &s));
    record_guards(v);
    v->module = v->program->module;
    klua_variant_instantiate(L, v, s.values + KEEP - VALUES, NULL);

    lua_settop(L, s.values);
    luaL_checkstack(L, v->object_count + LUA_MINSTACK, NULL);
    for (int i = v->argument_count + 1; i < v->object_count; i++)
        lua_rawgeti(L, s.values, i + 1);
    lua_rotate(L, top + 1, -2);
    lua_pop(L, 1);
    return v;
}
