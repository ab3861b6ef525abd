# Tests of the public API. KERNELCAST_UNIT aims a program at a unit, and its arguments choose tests.
build_facts = ['-DHAVE_JIT=@0@'.format(have_jit.to_int()),
  '-DHAVE_ASAN=@0@'.format(get_option('b_sanitize').contains('address').to_int())]
fixture = static_library('fixture', 'fixture.c', 'gate.c', 'values.c', c_args: build_facts,
  dependencies: [harness_dep, kernelcast_dep])

on_every_unit = ['arguments', 'arrays', 'atomics', 'cancel', 'cases', 'counters', 'float_mode', 'forks',
  'groups', 'guest', 'ranges', 'scans', 'stream_guest', 'streams', 'texts', 'threads', 'tiles', 'vectors',
  'views', 'waits']
on_the_pool = ['hosts']
once = ['fallback', 'inventory', 'pool'] + (have_jit ? ['exits', 'tiers'] : [])

programs = {}
foreach name : on_every_unit + on_the_pool + once + ['huge']
  programs += {name: executable(name, name + '.c',
    c_args: build_facts,
    link_with: fixture,
    dependencies: [harness_dep, kernelcast_dep],
  )}
endforeach

# The suite 'races' is what CI runs under ThreadSanitizer, and this target builds it. `pool` would
# count the sanitizer's own thread, and `exits` takes long to show nothing that `tiers` does not.
once_for_races = ['fallback'] + (have_jit ? ['tiers'] : [])
race_programs = []
foreach name : on_every_unit + on_the_pool + once_for_races
  race_programs += programs[name]
endforeach

# No sanitizer sees native code, and on `jit` these start no threads that the others do not.
only_compile_more = ['arguments', 'atomics', 'scans', 'texts', 'tiles', 'vectors', 'views']

foreach unit : units
  variables = {'KERNELCAST_UNIT': unit, 'CASES_FOLDER': meson.current_source_dir() / 'cases'}
  foreach name : on_every_unit + (unit == 'opencl' ? [] : on_the_pool)
    is_raced = unit == 'vm' or (unit == 'jit' and name not in only_compile_more)
    only_spins = unit == 'opencl' and name == 'waits' # for seconds, in the device's code
    test('@0@ on @1@'.format(name, unit), programs[name], env: variables, timeout: 300,
      suite: ['launch', 'launch-' + unit, is_raced ? 'races' : [], only_spins ? 'unsanitized' : []])
  endforeach
  # Only native code gets through billions of items in a second or two.
  test('huge on ' + unit, programs['huge'], env: variables, timeout: 900,
    suite: unit == 'jit' ? ['launch', 'launch-jit'] : 'slow')
endforeach

# The checker runs the form that a GPU gets, and so finds any barrier that it lacks.
tile_cases = ['tile_edges.kca', 'tile_flow.kca', 'tile_folds.kca', 'tile_once.kca',
  'tile_products.kca', 'tile_shapes.kca']
foreach tensor_cores : ['0', '1']
  test('tiles on check, tensor cores ' + tensor_cores, programs['cases'], args: tile_cases,
    env: {'KERNELCAST_UNIT': 'check', 'KERNELCAST_TENSOR_CORES': tensor_cores,
      'CASES_FOLDER': meson.current_source_dir() / 'cases'}, suite: 'launch')
endforeach

foreach name : once
  test(name, programs[name], suite: ['launch'] + (name in once_for_races ? ['races'] : []),
    timeout: 300)
endforeach
test('library', find_program('library.sh'), args: library, suite: 'launch')

# `meson test --suite slow` runs what this leaves out.
add_test_setup('quick', exclude_suites: 'slow', is_default: true)
