# Tests of the Lua module. They are scripts, and `runner` is the host that runs them.
if not have_lua or not lua.found()
  subdir_done()
endif

lua_runner = executable('runner', 'runner.c', dependencies: lua_host_dep)
lua_paths = {
  'LUA_PATH_5_4': meson.current_source_dir() / '?.lua',
  'LUA_CPATH_5_4': meson.project_build_root() / 'frontends/lua/?.so',
}

# A device takes far longer to build a kernel, so it gets fewer. Each unit has seeds of its own.
lua_seeds = {'vm': ['1', '400'], 'jit': ['1001', '30'], 'opencl': ['2001', '4']}
lua_scripts = {
  'vm': ['cases', 'language', 'arrays', 'launches', 'errors', 'random', 'closing'],
  'jit': ['cases', 'language', 'random'],
  'opencl': ['cases'],
}
foreach unit : units
  variables = lua_paths + {'KERNELCAST_UNIT': unit}
  foreach name : lua_scripts[unit] + ['resident', 'streams', 'properties']
    test('lua @0@ on @1@'.format(name, unit), lua_runner, env: variables, suite: 'lua',
      args: [files(name + '.lua'), name == 'properties' ? lua_seeds[unit] : []], timeout: 300)
  endforeach
endforeach

# Each example checks its own results.
lua_examples = meson.project_source_root() / 'examples/lua'
foreach name, arguments : {'fluid': ['33'], 'particles': ['256']}
  test('lua example ' + name, lua_runner, suite: 'lua', timeout: 300,
    args: [lua_examples / name + '.lua', meson.current_build_dir() / name + '.ppm', arguments])
endforeach
test('lua example host', lua_host, args: lua_examples / 'host.lua', suite: 'lua', timeout: 300)

# The interpreter cannot load a module that was built with sanitizers.
lua_interpreter = find_program('lua5.4', required: false)
if lua_interpreter.found() and get_option('b_sanitize') == 'none'
  test('lua standalone', lua_interpreter, args: files('standalone.lua'), depends: lua_module,
    env: lua_paths + {'KERNELCAST_UNIT': 'vm'}, suite: 'lua', timeout: 300)
endif
