blas_programs = {}
foreach name : ['absent', 'handles', 'routines']
  blas_programs += {name: executable(name, name + '.c', 'operands.c',
    dependencies: [harness_dep, kernelcast_dep, cublas_dep, cc.find_library('dl')])}
endforeach
refusing_clblast = shared_module('refusing', 'refusing.c')

no_cblas = {'KERNELCAST_CBLAS': 'no-such-library'}
no_clblast = {'KERNELCAST_CLBLAST': 'no-such-library'}
# PoCL takes four times as long over CLBlast's kernels if it optimises them.
quick_builds = {'POCL_EXTRA_BUILD_FLAGS': '-cl-opt-disable'}
usual = ['gemm', 'gemv', 'axpy', 'copy', 'dot', 'scal', 'scalars_on_the_device']

# Name, unit, program, tests and environment. A test of one library hides the other, and so fails
# if a call runs elsewhere.
foreach each : [
  ['cuda-blas on cpu', 'cpu', 'routines', [], no_clblast],
  ['cuda-blas on opencl', 'opencl', 'routines', usual, no_cblas + quick_builds],
  ['cuda-blas-unusual', 'opencl', 'routines',
    ['unusual_gemm', 'unusual_gemv', 'unusual_increments', 'unusual_nrm2'], no_clblast],
  ['cuda-blas-refused', 'opencl,cpu', 'routines', usual,
    {'KERNELCAST_CLBLAST': refusing_clblast.full_path()}],
  ['cuda-blas-handles', 'cpu', 'handles', [], {}],
  ['cuda-blas-no-cblas', 'cpu', 'absent', [], no_cblas + {'ADVICE': 'KERNELCAST_CBLAS'}],
  ['cuda-blas-no-clblast', 'opencl', 'absent', [], no_clblast + {'ADVICE': 'KERNELCAST_CLBLAST'}],
]
  test(each[0], blas_programs[each[2]], args: each[3], env: each[4] + {'KERNELCAST_UNIT': each[1]},
    depends: refusing_clblast, suite: 'cuda', timeout: 240)
endforeach

cuda_tests += {'name': 'cuda-blas-with-kernels', 'sources': files('with_kernels.cu'),
  'env': quick_builds}
