# The Lua module: for `require`, as a static library for hosts, and whole in one file for LuaRocks.
have_lua = false
if get_option('lua').disabled()
  subdir_done()
endif

# The module needs only Lua's headers, which LuaRocks names by a flag. Hosts need its library too.
lua = dependency('lua5.4', 'lua-5.4', 'lua54', 'lua', version: ['>=5.4', '<5.5'], required: false,
  include_type: 'system')
lua_headers = lua.partial_dependency(compile_args: true, includes: true)
have_lua = get_option('lua').require(
  cc.compiles('#include <lua.h>\n_Static_assert(LUA_VERSION_NUM == 504, "");',
    dependencies: lua_headers, name: 'the headers of Lua 5.4'),
  error_message: 'install the headers of Lua 5.4 (on Debian, liblua5.4-dev)',
).allowed()
if not have_lua
  subdir_done()
endif

lua_library = static_library('kernelcast_lua',
  files('adapt.c', 'array.c', 'array_methods.c', 'builtins.c', 'chunk.c', 'common.c', 'compile.c',
    'context.c', 'elements.c', 'emit.c', 'kernel.c', 'launch.c', 'messages.c', 'module.c',
    'objects.c', 'options.c', 'owner.c', 'report.c', 'staging.c', 'stream.c', 'tables.c',
    'transfer.c', 'variant.c', 'views.c', 'waits.c', 'walk.c', 'walk_tables.c', 'watch.c', 'work.c'),
  include_directories: all_headers,
  dependencies: lua_headers,
  gnu_symbol_visibility: 'hidden',
  pic: true,
  install: true,
)
lua_host_dep = declare_dependency(link_with: lua_library, dependencies: [kernelcast_dep, lua, libm])

lua_module = shared_module('kernelcast',
  name_prefix: '',
  link_whole: lua_library,
  dependencies: [kernelcast_dep, libm],
  install: true,
  install_dir: get_option('libdir') / 'lua' / '5.4',
  install_rpath: '$ORIGIN/../..',
)

# This one holds the library, whose threads must outlive lua_close.
shared_module('rock',
  name_prefix: '',
  link_whole: lua_library,
  dependencies: internal_dep,
  link_args: '-Wl,-z,nodelete',
  build_by_default: false,
)

install_headers(meson.project_source_root() / 'include/kernelcast_lua.h')
import('pkgconfig').generate(
  name: 'kernelcast-lua',
  description: 'Kernelcast for programs that embed Lua 5.4',
  libraries: ['-L${libdir}', '-lkernelcast_lua', '-lm'],
  requires: ['kernelcast'] + (lua.found() ? [lua.name()] : []),
  install_dir: get_option('libdir') / 'pkgconfig',
)
