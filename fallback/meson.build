sources += files('cgroup.c', 'compiler.c', 'host.c', 'parallel.c', 'pool.c', 'processors.c')

# Only LLVM's headers are used here. Its library is opened at run time, by the name it has now.
llvm_config = find_program('llvm-config-19', 'llvm-config-20', 'llvm-config-21', 'llvm-config',
  version: '>=19', required: false)
have_jit = get_option('jit').allowed() and llvm_config.found()
if have_jit
  llvm_headers = run_command(llvm_config, '--includedir', check: true).stdout().strip()
  llvm_version = run_command(llvm_config, '--version', check: true).stdout().split('.')
  have_jit = cc.has_header('llvm-c/LLJIT.h', args: '-I' + llvm_headers)
endif
assert(have_jit or not get_option('jit').enabled(), 'The headers of LLVM 19 or newer are missing: ' +
  'install llvm-19-dev, or do without the JIT by -Djit=disabled (for pip, -Csetup-args=-Djit=disabled)')

if have_jit
  arguments += ['-isystem' + llvm_headers,
    '-DKERNELCAST_LLVM_FILE="libLLVM.so.@0@.@1@"'.format(llvm_version[0], llvm_version[1])]
  sources += files(
    'jit/atomics.c', 'jit/batches.c', 'jit/bets.c', 'jit/borders.c', 'jit/checks.c',
    'jit/control.c', 'jit/costs.c', 'jit/driver.c', 'jit/dump.c', 'jit/groups.c', 'jit/hope.c',
    'jit/linear.c', 'jit/memory.c', 'jit/picks.c', 'jit/prepare.c', 'jit/price.c', 'jit/proofs.c',
    'jit/race.c', 'jit/records.c', 'jit/registers.c', 'jit/rows.c', 'jit/runtime.c',
    'jit/schedule.c', 'jit/spread.c', 'jit/trips.c', 'jit/versions.c', 'jit/widen.c',
    'jit/windows.c', 'jit/workspace.c',
    'llvm/arithmetic.c', 'llvm/atomics.c', 'llvm/emit.c', 'llvm/engine.c', 'llvm/memory.c',
    'llvm/values.c',
  )
else
  sources += files('jit_absent.c')
endif
