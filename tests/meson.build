cunit = dependency('cunit', required: get_option('tests'))
if not cunit.found()
  subdir_done()
endif

harness_dep = declare_dependency(
  link_with: static_library('harness', 'harness.c', include_directories: all_headers,
    dependencies: cunit),
  include_directories: all_headers,
  dependencies: [cunit, libm, threads],
)

# The units that this build can run; tests that hold everywhere run on each.
units = have_jit ? ['vm', 'jit', 'opencl'] : ['vm', 'opencl']

subdir('forms')
subdir('interpreter')
subdir('check')
subdir('translator')
subdir('scheduler')
subdir('launch')
subdir('random')
subdir('opencl')
subdir('context')
subdir('cli')
subdir('fuzz')
subdir('typing')
subdir('python')
subdir('lua')
subdir('cuda')
subdir('limits')
subdir('clusters')
subdir('docs')
subdir('stress')

alias_target('race-tests', race_programs)
