# Refusals past the limits, under a cap on memory that the sanitizers' own would break.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

capped = find_program('capped')
test('limits of bytecode', capped, suite: 'limits', timeout: 120,
  args: executable('limits', 'bytecode.c', dependencies: [harness_dep, internal_dep]))

if have_python_tests
  test('limits of Python', capped, suite: 'limits', timeout: 120, env: python_variables,
    depends: python_package,
    args: [python.full_path(), '-m', 'pytest', '-q', '-p', 'no:cacheprovider', files('test_python.py')])
endif

if is_variable('lua_runner')
  test('limits of Lua', capped, suite: 'limits', timeout: 120, env: lua_paths,
    args: [lua_runner, files('lua.lua')])
endif
