/* What the library tells of launches and of units, as tables. */
#ifndef FRONTENDS_LUA_REPORT_H
#define FRONTENDS_LUA_REPORT_H

#include "frontends/lua/common.h"

void klua_push_report(lua_State *L, const kernel_report *report);

/* kc.units(). */
int klua_list_units(lua_State *L);

#endif
