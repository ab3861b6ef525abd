# The benchmarks' calls from C. The harness compiles the peers itself, for the processor at hand.
if not get_option('bench').enabled()
  subdir_done()
endif

alias_target('benchmarks',
  shared_module('through_c', 'through_c.c', name_prefix: '', dependencies: kernelcast_dep),
  executable('first_with_c', 'first/with_c.c', include_directories: all_headers,
    dependencies: kernelcast_dep),
)

auto_shim = shared_module('auto-shim', '../tests/opencl/shim.c', include_directories: all_headers,
  dependencies: cc.find_library('dl'))
auto = executable('auto', 'auto.c', include_directories: all_headers,
  dependencies: [kernelcast_dep, libm, cc.find_library('dl')])
alias_target('auto-benchmark', auto, auto_shim)

openblas = dependency('openblas', required: false)
if have_cuda and openblas.found()
  executable('blas', 'blas.c', include_directories: all_headers,
    dependencies: [cublas_dep, openblas, libm])
endif
