/* Copies the library's structs into tables. */
#include "frontends/lua/report.h"

/* Allocating may run a finalizer that launches again, so the report is copied first. */
void klua_push_report(lua_State *L, const kernel_report *report) {
    kernel_report copy = *report;
    lua_createtable(L, 0, 9);
    klua_set_string(L, "unit", copy.unit);
    klua_set_string(L, "reason", copy.reason);
    klua_set_string(L, "schedule", copy.schedule);
    klua_set_integer(L, "interpreted", copy.interpreted);
    klua_set_integer(L, "bytes_to_device", copy.bytes_to_device);
    klua_set_integer(L, "bytes_to_host", copy.bytes_to_host);
    klua_set_number(L, "compile_time", copy.compile_time);
    klua_set_number(L, "transfer_time", copy.transfer_time);
    klua_set_number(L, "run_time", copy.run_time);
}

int klua_list_units(lua_State *L) {
    lua_newtable(L);
    kernel_unit_info info;
    for (int i = 0; kernel_get_unit(i, &info); i++) {
        lua_createtable(L, 0, 8);
        klua_set_string(L, "name", info.unit);
        klua_set_string(L, "description", info.description);
        klua_set_boolean(L, "available", info.available);
        klua_set_boolean(L, "gpu", info.gpu);
        klua_set_string(L, "kind", info.kind);
        klua_set_string(L, "model", info.name);
        klua_set_integer(L, "total_memory", (lua_Integer)info.total_memory);
        klua_set_integer(L, "free_memory", (lua_Integer)info.free_memory);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}
