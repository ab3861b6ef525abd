python_folder = python.get_install_dir(subdir: 'kernelcast', pure: false)

# The library is inside it, and hidden, so that it can share a process with another copy.
python_package += shared_module('_native', python_native_sources,
  name_prefix: '',
  name_suffix: 'abi3.so',
  include_directories: public_headers,
  c_args: '-DKERNELCAST_LLVM_VERSION=' + (have_jit ? llvm_version[0] : '0'),
  dependencies: [dependencies, python_headers.partial_dependency(compile_args: true, includes: true)],
  link_with: core,
  link_args: ['-Wl,-z,nodelete', '-Wl,--exclude-libs,ALL'],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: python_folder,
  install_tag: 'python-runtime',
)

python_files = [
  '__init__.py', '_arrays.py', '_builtins.py', '_context.py', '_elements.py', '_errors.py',
  '_expressions.py', '_forks.py', '_formats.py', '_hosts.py', '_intrinsics.py', '_kernel.py', '_loaded.py',
  '_native.pyi', '_numpy_face.py', '_objects.py', '_packing.py', '_pickling.py', '_placement.py',
  '_queues.py', '_routines.py', '_scopes.py', '_shapes.py', '_source.py', '_statements.py',
  '_steps.py', '_streams.py', '_structures.py', '_syntax.py', '_transfers.py', '_units.py',
  'py.typed', 'tile.py',
]
install_data(python_files, install_dir: python_folder, install_tag: 'python-runtime')
foreach name : python_files
  python_package += custom_target('copy of ' + name, input: name, output: name,
    command: ['cp', '@INPUT@', '@OUTPUT@'], build_by_default: true)
endforeach
