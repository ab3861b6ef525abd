# Tests of the public API. KERNELCAST_UNIT aims a program at a unit, and its arguments choose tests.
build_facts = ['-DHAVE_JIT=@0@'.format(have_jit.to_int()),
  '-DHAVE_ASAN=@0@'.format(get_option('b_sanitize').contains('address').to_int())]
fixture = static_library('fixture', 'fixture.c', 'values.c', c_args: build_facts,
  dependencies: [harness_dep, kernelcast_dep])

on_every_unit = ['arguments', 'cancel', 'cases', 'float_mode', 'forks', 'guest', 'ranges',
  'threads', 'views']
on_the_pool = ['hosts']
once = ['fallback', 'pool'] + (have_jit ? ['exits', 'tiers'] : [])

programs = {}
foreach name : on_every_unit + on_the_pool + once + ['huge']
  programs += {name: executable(name, name + '.c',
    c_args: build_facts,
    link_with: fixture,
    dependencies: [harness_dep, kernelcast_dep],
  )}
endforeach

foreach unit : units
  variables = {'KERNELCAST_UNIT': unit, 'CASES_FOLDER': meson.current_source_dir() / 'cases'}
  foreach name : on_every_unit + (unit == 'opencl' ? [] : on_the_pool)
    test('@0@ on @1@'.format(name, unit), programs[name], env: variables,
      suite: ['launch', 'launch-' + unit], timeout: 300)
  endforeach
  # Only native code gets through billions of items in a second or two.
  test('huge on ' + unit, programs['huge'], env: variables, timeout: 900,
    suite: unit == 'jit' ? ['launch', 'launch-jit'] : 'slow')
endforeach

foreach name : once
  test(name, programs[name], suite: 'launch', timeout: 300)
endforeach
test('library', find_program('library.sh'), args: library, suite: 'launch')

# `meson test --suite slow` runs what this leaves out.
add_test_setup('quick', exclude_suites: 'slow', is_default: true)
