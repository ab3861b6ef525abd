# Its thread outlives any dlclose.
cuda_runtime = shared_library('kernelcast_cuda',
  'allocations.c', 'contexts.c', 'copies.c', 'device.c', 'driver.c', 'errors.c', 'functions.c',
  'handles.c', 'images.c', 'launch.c', 'memory.c', 'print.c', 'properties.c', 'queue.c', 'status.c',
  'streams.c', 'units.c', '../../../support/gather.c', '../../../support/thread.c',
  include_directories: [all_headers, cuda_headers],
  dependencies: [kernelcast_dep, threads],
  link_args: ['-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions'],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  build_rpath: '$ORIGIN', # where the toolkit's folder links to it
  install_rpath: '$ORIGIN',
  install: true,
)
cuda_dep = declare_dependency(link_with: cuda_runtime, include_directories: cuda_headers)
