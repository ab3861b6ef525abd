random_kernels = executable('random-kernels',
  files('accesses.c', 'atomics.c', 'barriers.c', 'chance.c', 'collectives.c', 'coverage.c',
    'draft.c', 'expressions.c', 'host.c', 'indices.c', 'launch.c', 'main.c', 'outcome.c', 'plan.c',
    'program.c', 'regions.c', 'signature.c', 'statements.c', 'stores.c', 'trial.c', 'uniform.c',
    'vectors.c', 'writer.c'),
  dependencies: [harness_dep, internal_dep],
)

# The interpreter against itself checks the generator: that its kernels are valid, trap only as
# planned, and cover the opcode table.
test('random-vm', random_kernels, args: ['--units', 'vm', '--count', '4000', '--launches', '1'],
  suite: 'unsanitized', timeout: 600)

# Kernels without races must give no report.
test('random-check', random_kernels,
  args: ['--units', 'check', '--seed', '5001', '--count', '500', '--launches', '1'],
  timeout: 600)

if 'jit' in units
  # Seeds differ, so that between them the runs cover more kernels.
  foreach run : [['native', '1', '40'], ['avx2', '1001', '20'], ['sse2', '2001', '20']]
    test('random-jit-' + run[0], random_kernels,
      args: ['--units', 'jit', '--seed', run[1], '--count', run[2], '--size', '14',
        '--schedules', '1', '--launches', '2'],
      env: run[0] == 'native' ? {} : {'KERNELCAST_ISA': run[0]},
      suite: run[0] == 'native' ? [] : 'unsanitized', timeout: 600)
  endforeach
endif

# PoCL builds fastest for groups of one work-item. Kernels on their own use its usual
# groups, and meet several layouts each.
test('random-opencl-bundled', random_kernels,
  args: ['--units', 'opencl', '--count', '40', '--size', '14', '--bundle', '8', '--launches', '4',
    '--cooperating', '0'],
  env: {'POCL_MAX_WORK_GROUP_SIZE': '1'},
  timeout: 600)
test('random-opencl', random_kernels,
  args: ['--units', 'opencl', '--seed', '1001', '--count', '3', '--cooperating', '0'],
  timeout: 600)

# These take PoCL the longest to build.
test('random-opencl-cooperating', random_kernels,
  args: ['--units', 'opencl', '--seed', '2001', '--count', '4', '--size', '10', '--launches', '1',
    '--cooperating', '100'],
  timeout: 600)
