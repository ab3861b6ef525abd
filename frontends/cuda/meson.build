# The compiler is a program of its own, and the one thing here that links LLVM.
have_cuda = get_option('cuda').allowed() and llvm_config.found()
assert(have_cuda or not get_option('cuda').enabled(), 'CUDA needs LLVM 19 or newer: install llvm-19-dev')
if not have_cuda
  subdir_done()
endif

llvm_dep = declare_dependency(
  compile_args: '-isystem' + run_command(llvm_config, '--includedir', check: true).stdout().strip(),
  link_args: run_command(llvm_config, '--link-shared', '--ldflags', '--libs', check: true).stdout().split(),
)

subdir('translate')
subdir('runtime')
subdir('blas')
subdir('cc')
