sources += files('host.c', 'print.c')

# Where indirect jumps are guarded against Spectre, as in many virtual machines, one with several
# targets is always mispredicted. And to read as a vector what was written in fields is to stall.
dependencies += declare_dependency(link_with: static_library('interpreter',
  'arithmetic.c', 'atomics.c', 'compute.c', 'control.c', 'decode.c', 'dispatch.c', 'effects.c',
  'fragments.c', 'group.c', 'interpreter.c', 'lanes.c', 'memory.c', 'narrow.c', 'probe.c',
  'rooms.c', 'steady.c', 'transfer.c', 'variables.c', 'views.c',
  include_directories: all_headers,
  c_args: arguments + ['-fno-jump-tables', '-fno-tree-slp-vectorize'],
  gnu_symbol_visibility: 'hidden',
  pic: true,
))

# The routines are compiled once for each instruction set, under SLEEF's name for it.
if host_machine.cpu_family() == 'x86_64'
  instruction_sets = {
    'sse2': [['exact.c', 'maths.c'], ['-mno-avx']],
    'avx2': [['exact.c', 'maths.c'], ['-mavx2', '-mfma', '-mbmi2', '-mno-avx512f']],
    'avx512f': [['maths.c'], ['-mavx512f']],
  }
else
  instruction_sets = {'advsimd': [['exact.c', 'maths.c'], []]}
endif

foreach isa, build : instruction_sets
  dependencies += declare_dependency(link_with: static_library('routines_' + isa,
    build[0], 'errands.c',
    include_directories: all_headers,
    dependencies: dependency('sleef'),
    c_args: arguments + build[1] + ['-DISA=' + isa, '-ftree-vectorize', '-fno-trapping-math'],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ))
endforeach
