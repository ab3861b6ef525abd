shell_dep = declare_dependency(
  link_with: static_library('shell', 'shell.c', dependencies: harness_dep,
    c_args: '-DDATA_FOLDER="@0@"'.format(meson.current_source_dir() / 'data')),
  dependencies: [harness_dep, kernelcast_dep],
)

programs = environment()
programs.prepend('PATH', meson.project_build_root() / 'cli', meson.project_build_root() / 'examples')

foreach name : ['commands', 'run', 'npy', 'progress', 'units']
  test(name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: shell_dep,
      c_args: '-DHAVE_JIT=@0@'.format(have_jit.to_int())),
    env: programs, depends: command, suite: 'cli', timeout: 120)
endforeach

if examples.length() > 0
  test_examples = executable('test_examples', 'test_examples.c', dependencies: [shell_dep, stb])
  foreach unit : units + ['check']
    on_unit = programs
    on_unit.set('EXAMPLE_UNIT', unit)
    test('examples on ' + unit, test_examples, env: on_unit, depends: examples, suite: 'cli',
      timeout: 120)
  endforeach
endif
