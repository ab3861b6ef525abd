# Examples in Lua.
