/* Gives the library's objects to Lua's collector. */
#include "frontends/lua/variant.h"

#include "frontends/lua/messages.h"

static int collect(lua_State *L) {
    klua_variant *variant = lua_touserdata(L, 1);
    kernel_free(variant->instance);
    if (variant->program)
        kernel_program_free(variant->program);
    else
        kernel_module_free(variant->module);
    /* Another finalizer may still launch it, and then meets an error. */
    *variant = (klua_variant){0};
    return 0;
}

klua_variant *klua_push_variant(lua_State *L) {
    klua_variant *variant = lua_newuserdatauv(L, sizeof *variant, 1);
    *variant = (klua_variant){0};
    /* A metatable of its own cannot be left half made for the next by a lack of memory. */
    klua_push_finalizer(L, collect);
    lua_setmetatable(L, -2);
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, -3, 1);
    return variant;
}

void klua_variant_instantiate(lua_State *L, klua_variant *variant, int keep, const char *name) {
    variant->instance = kernel_create(variant->module, name);
    if (!variant->instance)
        klua_fail_last(L);
    int count = 0;
    while (kernel_get_parameter(variant->instance, count, &(kernel_parameter){0}))
        count++;
    variant->bindings = klua_keep_block(L, keep, (size_t)count, sizeof *variant->bindings);
    variant->binding_count = count;
    for (int i = 0; i < count; i++) {
        klua_binding *binding = &variant->bindings[i];
        kernel_get_parameter(variant->instance, i, &binding->parameter);
        const kernel_input *input = variant->program ? &variant->program->inputs[i] : NULL;
        binding->path = input ? input->path : binding->parameter.name;
        binding->object = input ? (int)input->object : i + 1;
    }
}
