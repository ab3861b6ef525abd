opencl = dependency('OpenCL', required: get_option('bench'))
openmp = dependency('openmp', required: get_option('bench'))
if not opencl.found() or not openmp.found()
  subdir_done()
endif

# Each is a folder of kernels/; problem.h says what it holds.
benchmarks = ['add', 'copy', 'triad', 'mandelbrot', 'black_scholes', 'nbody', 'life',
  'convolution', 'matmul', 'csr', 'nearest', 'monte_carlo', 'atomic_sum', 'atomic_histogram']
from_examples = ['reduce', 'histogram', 'tiled_matmul', 'bitonic_sort', 'prefix_sum']

problem_sources = []
openmp_sources = []
benchmark_list = ''
openmp_list = ''
foreach name : benchmarks + from_examples
  problem_sources += 'kernels' / name / 'problem.c'
  benchmark_list += 'X(@0@)'.format(name)
  if name not in from_examples
    openmp_sources += 'kernels' / name / 'openmp.c'
    openmp_list += 'X(@0@)'.format(name)
  endif
endforeach
lists = ['-DBENCHMARKS(X)=' + benchmark_list, '-DOPENMP_BENCHMARKS(X)=' + openmp_list]

# Fast math stays out of the references, and out of the link, where it would turn on flush-to-zero
# for every side. Clang warns of each `omp simd` loop that it leaves scalar.
quiet = cc.get_id() == 'clang' ? ['-Wno-pass-failed'] : []
openmp_builds = []
foreach with_simd : ['0', '1']
  openmp_builds += static_library('openmp' + with_simd, openmp_sources,
    include_directories: all_headers,
    dependencies: openmp,
    c_args: ['-march=native', '-ffast-math', '-DWITH_SIMD=' + with_simd, lists, quiet],
    override_options: ['optimization=3', 'c_std=gnu11'],
  )
endforeach

executable('bench', 'main.c', 'measure.c', 'problem.c', 'shared_problems.c', 'tables.c',
  'side_kernelcast.c', 'side_openmp.c', 'side_pocl.c', problem_sources,
  include_directories: all_headers,
  c_args: [lists, '-DSOURCE_FOLDER="@0@"'.format(meson.project_source_root())],
  link_with: openmp_builds,
  dependencies: [kernelcast_dep, opencl, openmp, libm],
)
