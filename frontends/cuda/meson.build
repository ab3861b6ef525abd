# The compiler is a program of its own, and the one thing here that links LLVM.
have_cuda = get_option('cuda').allowed() and llvm_config.found()
if have_cuda
  llvm = {}
  foreach folder : ['bindir', 'includedir', 'libdir']
    llvm += {folder: run_command(llvm_config, '--' + folder, check: true).stdout().strip()}
  endforeach
  have_cuda = (cc.has_header('llvm-c/Core.h', args: '-I' + llvm['includedir']) and
    fs.is_file(llvm['bindir'] / 'clang') and find_program('c++', required: false).found())
endif
assert(have_cuda or not get_option('cuda').enabled(), 'CUDA needs LLVM 19 or newer with its ' +
  'headers and its clang, and a C++ compiler: install llvm-19-dev, clang-19 and g++')
if not have_cuda
  subdir_done()
endif

llvm_dep = declare_dependency(
  compile_args: '-isystem' + llvm['includedir'],
  link_args: run_command(llvm_config, '--link-shared', '--ldflags', '--libs', check: true).stdout().split(),
)

cuda_headers = include_directories('include')
cuda_header_folder = get_option('includedir') / 'kernelcast' / 'cuda'
install_subdir('include', install_dir: cuda_header_folder, strip_directory: true)

subdir('translate')
subdir('runtime')
subdir('blas')
subdir('cc')

cublas_dep = declare_dependency(link_with: cuda_blas, dependencies: cuda_dep)
cuda_libraries = [library, cuda_runtime, cuda_blas]
alias_target('cuda', command, cuda_compiler, cuda_libraries)

# The compiler and the CMake package find everything through the toolkit folder, built or installed.
installed_libraries = get_option('prefix') / get_option('libdir')
built_toolkit = [meson.current_build_dir() / 'toolkit', cuda_compiler.full_path(),
  meson.current_source_dir() / 'include']
installed_toolkit = [installed_libraries / 'kernelcast' / 'cuda',
  get_option('prefix') / get_option('bindir') / 'kernelcast-cc',
  get_option('prefix') / cuda_header_folder]
foreach each : cuda_libraries
  soname = 'lib@0@.so.@1@'.format(each.name(), meson.project_version().split('.')[0])
  built_toolkit += fs.parent(each.full_path()) / soname
  installed_toolkit += installed_libraries / soname
endforeach
lay_out_toolkit = find_program('cc/toolkit')
absent_headers = files('cc/absent.txt')
run_command(lay_out_toolkit, absent_headers, built_toolkit, check: true)
meson.add_install_script(lay_out_toolkit, absent_headers, installed_toolkit)

foreach name, what : {'cuda': 'The CUDA runtime', 'cublas': 'cuBLAS'}
  import('pkgconfig').generate(
    name: 'kernelcast-' + name,
    description: what + ', for programs built by kernelcast cc',
    subdirs: 'kernelcast/cuda',
    libraries: ['-L${libdir}', '-Wl,-rpath,${libdir}', '-lkernelcast_' + name,
      '-lstdc++', '-lm'],
    requires: name == 'cuda' ? [] : ['kernelcast-cuda'],
    install_dir: get_option('libdir') / 'pkgconfig',
  )
endforeach

subdir('cmake')
