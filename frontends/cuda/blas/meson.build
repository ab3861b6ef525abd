# These give it a last error of its own, for its reasons, which must not hide libkernelcast's.
blas_support = static_library('blas-support', '../../../support/dynamic.c', '../../../support/error.c',
  include_directories: all_headers,
  c_args: '-Dkernel_last_error=blas_last_error',
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# Queued calls and the libraries that it has opened outlive any dlclose.
cuda_blas = shared_library('kernelcast_cublas',
  'call.c', 'copies.c', 'device.c', 'handle.c', 'host.c', 'routines.c',
  include_directories: all_headers,
  dependencies: [cuda_dep, kernelcast_dep, threads, cc.find_library('dl')],
  link_with: blas_support,
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,-z,nodelete'],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  build_rpath: '$ORIGIN', # where the toolkit's folder links to it
  install_rpath: '$ORIGIN',
  install: true,
)
