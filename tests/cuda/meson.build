if not have_cuda
  subdir_done()
endif

# Each folder adds its programs, which are run once for each unit, with KERNELCAST_UNIT set:
#   name, sources    the program, and its .cu files
#   flags            for the compiler
#   c_sources, dependencies, args, env, suite, units
cuda_tests = []

subdir('translate')
subdir('cc')
subdir('device')
subdir('runtime')
subdir('blas')

# Meson links them, so that they get the sanitizers' libraries where ours need those.
foreach each : cuda_tests
  compile = generator(cuda_compiler, output: '@BASENAME@.o', depfile: '@BASENAME@.d',
    arguments: ['-c', '@INPUT@', '-o', '@OUTPUT@', '-MD', '-MF', '@DEPFILE@', '-g',
      '-I' + meson.project_source_root(), '-I' + meson.project_source_root() / 'include'] +
      each.get('flags', []))
  program = executable(each['name'], compile.process(each['sources']), each.get('c_sources', []),
    dependencies: [cublas_dep, kernelcast_dep, harness_dep, each.get('dependencies', [])],
    link_args: '-lstdc++',
    link_language: 'c',
  )
  foreach unit : each.get('units', units)
    if have_jit or unit != 'jit'
      test('@0@ on @1@'.format(each['name'], unit), program, args: each.get('args', []),
        env: each.get('env', {}) + {'KERNELCAST_UNIT': unit},
        suite: ['cuda'] + each.get('suite', []), timeout: 120)
    endif
  endforeach
endforeach
