dl = cc.find_library('dl')
shim = shared_module('opencl-shim', 'shim.c', include_directories: all_headers, dependencies: dl)

foreach name : ['automatic', 'residence', 'failures', 'losses', 'devices', 'guest', 'exits',
    'limits', 'programs', 'visits']
  test('opencl-' + name,
    executable(name, name + '.c', 'fixture.c', dependencies: [harness_dep, kernelcast_dep, dl],
      export_dynamic: true),
    env: {'OPENCL_SHIM': shim.full_path()}, depends: shim, suite: 'opencl', timeout: 300)
endforeach

staging_test = executable('staging', 'staging.c', dependencies: [harness_dep, kernelcast_dep])
kernels_test = executable('kernels', 'kernels.c', dependencies: [harness_dep, kernelcast_dep])
groups_test = executable('groups', 'groups.c', dependencies: [harness_dep, kernelcast_dep])
test('opencl-groups', groups_test, suite: 'opencl', timeout: 300)
test('opencl-staging', staging_test, suite: 'opencl', timeout: 300)
test('opencl-kernels', kernels_test, suite: 'opencl', timeout: 300)

clang = find_program('clang-19', 'clang', required: false)
ptxas = find_program('ptxas', '/usr/local/cuda/bin/ptxas', required: false)
if clang.found()
  test('ptx', executable('ptx', 'ptx.c', dependencies: [harness_dep, internal_dep]),
    env: {'CLANG': clang.full_path()} + (ptxas.found() ? {'PTXAS': ptxas.full_path()} : {}),
    suite: 'ptx', timeout: 300)
endif

if not find_program('oclgrind', required: false).found()
  subdir_done()
endif

# Oclgrind interprets, so it is given the tests that have few work-items. Its race detector
# knows no acquire and release, so none of them passes plain data between groups.
under_oclgrind = {
  'staging': [staging_test, 'views_of_two_types', 'gaps_are_neither_read_nor_written'],
  'kernels': [kernels_test, 'names_and_strings_stay_out_of_the_source', 'a_loop_rotates_its_variables',
    'ifs_nest_deeper_than_brackets_may', 'more_words_than_a_device_takes_as_arguments',
    'an_array_is_chosen_at_run_time', 'a_trap_stops_later_passes',
    'lines_that_overflow_are_printed_once'],
  'groups': [groups_test],
  'cases': [programs['cases'], 'bad_views.kca', 'control.kca', 'conversions.kca', 'division.kca',
    'fill.kca', 'floats.kca', 'groups.kca', 'guards.kca', 'ids.kca', 'integers.kca', 'passes.kca',
    'print.kca', 'references.kca', 'search.kca', 'source_lines.kca', 'trap_ends_others.kca',
    'variables.kca'],
  'group-cases': [programs['cases'], 'barrier_print.kca', 'barriers.kca', 'collectives.kca',
    'barrier_long_loop.kca', 'declared_views.kca', 'subgroups.kca', 'vectors.kca'],
  'tile-cases': [programs['cases'], 'tile_edges.kca', 'tile_flow.kca', 'tile_shapes.kca'],
  'random': [random_kernels, '--units', 'opencl',
    '--count', '16', '--size', '14', '--launches', '1', '--items', '150', '--no-atomics',
    '--cooperating', '60'],
}
foreach name, invocation : under_oclgrind
  test('oclgrind-' + name, find_program('under-oclgrind'), args: invocation,
    env: {
      'KERNELCAST_UNIT': 'opencl',
      'CASES_FOLDER': meson.project_source_root() / 'tests/launch/cases',
    },
    suite: 'oclgrind', timeout: 300)
endforeach
