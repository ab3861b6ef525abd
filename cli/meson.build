# The installed command finds the library relative to itself, so the prefix can be moved.
fs = import('fs')
if fs.is_absolute(get_option('bindir')) or fs.is_absolute(get_option('libdir'))
  command_rpath = get_option('prefix') / get_option('libdir')
else
  command_rpath = '$ORIGIN'
  foreach folder : get_option('bindir').split('/')
    command_rpath = command_rpath / '..'
  endforeach
  command_rpath = command_rpath / get_option('libdir')
endif

npy_sources = files('cli.c', 'npy.c', 'output.c')
command = executable('kernelcast', npy_sources,
  files('arguments.c', 'compile.c', 'convert.c', 'devices.c', 'main.c', 'progress.c', 'run.c',
    'values.c'),
  include_directories: all_headers,
  dependencies: kernelcast_dep,
  install: true,
  install_rpath: command_rpath,
)

# The rpath lets a program run from a prefix that the dynamic linker does not search.
import('pkgconfig').generate(
  name: 'kernelcast',
  description: 'Data-parallel kernels on OpenCL devices or a SIMD thread pool',
  libraries: ['-L${libdir}', '-Wl,-rpath,${libdir}', '-lkernelcast'],
  install_dir: get_option('libdir') / 'pkgconfig',
)
