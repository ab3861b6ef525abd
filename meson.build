project('kernelcast', 'c',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes',
  '-Wvla', language: 'c')

public_headers = include_directories('include')
all_headers = include_directories('.', 'include')
libm = cc.find_library('m')
threads = dependency('threads')

# Each folder adds to these.
sources = []
dependencies = [libm, threads, cc.find_library('dl')]
arguments = ['-ffp-contract=off', '-fno-math-errno',
  '-DKERNELCAST_VERSION="@0@"'.format(meson.project_version())]

subdir('support')
subdir('vm')
subdir('translator')
subdir('fallback')
subdir('scheduler')
subdir('frontends/typing')

# Tests of the internals link this; everything else links the shared library.
core = static_library('core', sources,
  include_directories: all_headers,
  dependencies: dependencies,
  c_args: arguments,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
internal_dep = declare_dependency(link_with: core, include_directories: all_headers,
  dependencies: dependencies)

# Its threads and fork handlers outlive any dlclose, so it is never unloaded.
library = shared_library('kernelcast',
  link_whole: core,
  dependencies: dependencies,
  link_args: '-Wl,-z,nodelete',
  version: meson.project_version(),
  install: true,
)
kernelcast_dep = declare_dependency(link_with: library, include_directories: public_headers)

install_headers('include/kernelcast.h', 'include/kernelcast_array.h',
  'include/kernelcast_builder.h', 'include/kernelcast_context.h', 'include/kernelcast_opcodes.h',
  'include/kernelcast_stream.h', 'include/kernelcast_typing.h')

subdir('cli')
subdir('frontends')
subdir('examples')
subdir('examples/clusters')
subdir('examples/language')
subdir('examples/lua')
subdir('bench')
subdir('tests')
