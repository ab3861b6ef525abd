# The C host among the Lua examples; the rest are scripts.
if have_lua and lua.found()
  lua_host = executable('host', 'host.c', dependencies: lua_host_dep,
    build_by_default: not get_option('examples').disabled())
endif
