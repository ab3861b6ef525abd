# Kernelcast as a guest in a hard host, through each interface.

# clang's sanitizers are part of the program, so that nothing can be preloaded in front of them.
is_sealed = cc.get_id() == 'clang' and get_option('b_sanitize') != 'none'
if not have_jit or is_sealed or not cc.has_function('_dl_find_object')
  subdir_done()
endif

hardship = shared_library('hardship', 'hardship.c', include_directories: all_headers,
  override_options: ['b_sanitize=none', 'optimization=2'])
source_folder = '-DSOURCE_FOLDER="@0@"'.format(meson.current_source_dir())

# The library is linked in where it can be, so that its arenas can be made to fail.
inside = declare_dependency(sources: 'arenas.c', dependencies: internal_dep,
  link_args: '-Wl,--wrap=arena_array')
interfaces = {'c': inside}
if have_lua and lua.found()
  interfaces += {'lua': declare_dependency(link_with: lua_library, dependencies: [inside, lua])}
endif
if have_cuda
  plugin = shared_module('plugin', generator(cuda_compiler, output: '@BASENAME@.o',
      arguments: ['-c', '-Xcompiler', '-fPIC', '@INPUT@', '-o', '@OUTPUT@']).process('plugin.cu'),
    dependencies: cuda_dep, link_args: '-lstdc++', link_language: 'c')
  interfaces += {'cuda': declare_dependency(dependencies: kernelcast_dep,
    compile_args: '-DPLUGIN="@0@"'.format(plugin.full_path()))}
endif

# Each interface's program, and the arguments that come before the names of scenarios. To hardship.c,
# a file with "kernelcast" in its name holds the library's code.
runners = {}
foreach name, dependency : interfaces
  runners += {name: [executable((name == 'cuda' ? 'stress-' : 'kernelcast-') + name,
    'scenarios.c', name + '.c', '../launch/fixture.c', c_args: build_facts + source_folder,
    link_with: hardship, dependencies: [harness_dep, dependency]), []]}
endforeach
if python_package.length() > 0 and get_option('b_sanitize') == 'none'
  runners += {'python': [python, files('scenarios.py')]}
endif

# A sanitizer keeps what is freed, and its allocator does not survive a fork beside a busy thread.
runs = [
  {'name': 'hosts', 'unit': 'auto', 'scenarios': ['eight_threads', 'exits', 'ctrl_c',
    'half_a_processor', 'no_executable_memory', 'each_thread_is_refused', 'forks',
    'native_code_outlives_a_refusal'],
    'suite': 'unsanitized'},
  {'name': 'allocations', 'unit': 'vm', 'scenarios': ['each_allocation_is_refused']},
  {'name': 'memory', 'unit': 'jit', 'scenarios': ['many_launches', 'many_kernels'],
    'suite': 'unsanitized'},
]
slow_runs = [
  {'name': 'first allocations', 'unit': 'vm', 'scenarios': ['each_first_allocation_is_refused']},
  {'name': 'native allocations', 'unit': 'jit', 'scenarios': ['each_allocation_is_refused'],
    'extent': {}},
]

variables = {'LD_LIBRARY_PATH': meson.current_build_dir(), 'KERNELCAST_THREADS': '4',
  'PYTHONPATH': python_path, 'PYTHONDONTWRITEBYTECODE': '1'}
preloaded = variables + {'LD_PRELOAD': 'libhardship.so'}
in_full = {'STRESS_IN_FULL': '1'}
foreach interface, runner : runners
  foreach run : runs + slow_runs
    name = 'stress @1@ in @0@'.format(interface, run['name'])
    words = [runner[1], run['scenarios']]
    settings = preloaded + {'KERNELCAST_UNIT': run['unit']}
    if run in runs
      test(name, runner[0], args: words, env: settings, suite: ['stress', run.get('suite', [])],
        timeout: 300)
    endif
    test(name + ', slow', runner[0], args: words, env: settings + run.get('extent', in_full),
      suite: 'slow', timeout: 3600)
  endforeach
endforeach

compiles = executable('kernelcast-compiles', 'compiles.c', '../launch/fixture.c',
  c_args: build_facts + source_folder, link_with: hardship, dependencies: [harness_dep, inside])
test('stress compiles', compiles, env: preloaded, suite: 'slow', timeout: 3600)

stress_command = executable('stress-command', 'command.c', dependencies: shell_dep)
foreach name, more : {'stress command': {}, 'stress command, slow': in_full}
  settings = environment(variables + more)
  settings.prepend('PATH', meson.project_build_root() / 'cli')
  test(name, stress_command, env: settings, depends: [command, hardship], timeout: 300,
    suite: more == {} ? ['stress', 'unsanitized'] : 'slow')
endforeach
