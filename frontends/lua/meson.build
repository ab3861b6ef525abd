# The Lua module.
