# Tests of the Lua module.
