blas_programs = {}
foreach name : ['absent', 'handles', 'routines']
  blas_programs += {name: executable(name, name + '.c', 'operands.c', link_with: cuda_blas,
    dependencies: [harness_dep, cuda_runtime_dep, cc.find_library('dl')])}
endforeach
refusing_clblast = shared_module('refusing', 'refusing.c')

# A test of one library hides the other, so it fails if a call runs elsewhere.
no_cblas = {'KERNELCAST_CBLAS': 'no-such-library'}
no_clblast = {'KERNELCAST_CLBLAST': 'no-such-library'}
on_device = {'KERNELCAST_UNIT': 'opencl'}

foreach unit : units
  test('cuda-blas-handles-' + unit, blas_programs['handles'],
    env: no_clblast + {'KERNELCAST_UNIT': unit}, suite: 'cuda', timeout: 120)
  if unit != 'opencl'
    test('cuda-blas-' + unit, blas_programs['routines'], env: {'KERNELCAST_UNIT': unit},
      suite: 'cuda', timeout: 120)
  endif
endforeach
test('cuda-blas-absent', blas_programs['absent'], env: no_cblas + {'KERNELCAST_UNIT': 'vm'},
  suite: 'cuda')
test('cuda-blas-refused', blas_programs['routines'], depends: refusing_clblast,
  env: on_device + {'KERNELCAST_CLBLAST': refusing_clblast.full_path()}, suite: 'cuda', timeout: 120)
test('cuda-blas-opencl', blas_programs['routines'], args: 'one_axpy', env: on_device + no_cblas,
  suite: 'cuda', timeout: 120)

# CLBlast's builds take PoCL minutes.
test('cuda-blas-opencl-all', blas_programs['routines'], env: on_device + no_cblas,
  args: ['gemm', 'gemv', 'axpy', 'copy', 'dot', 'scal', 'scalars_on_the_device'],
  suite: 'slow', timeout: 1800)
