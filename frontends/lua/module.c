/* What `require "kernelcast"` gives. */
#include "frontends/lua/adapt.h"
#include "frontends/lua/array.h"
#include "frontends/lua/builtins.h"
#include "frontends/lua/context.h"
#include "frontends/lua/kernel.h"
#include "frontends/lua/report.h"
#include "frontends/lua/stream.h"

int luaopen_kernelcast(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"kernel", klua_new_kernel},   {"load", klua_load_kernel},  {"array", klua_new_array},
        {"units", klua_list_units},    {"unit_of", klua_unit_of},   {"adapt", klua_adapt},
        {"Context", klua_new_context}, {"Stream", klua_new_stream}, {0}};
    klua_open_queue(L);
    luaL_newlib(L, functions);
    klua_set_string(L, "version", kernel_version());
    klua_open_builtins(L);
    return 1;
}
