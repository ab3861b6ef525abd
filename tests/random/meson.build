random_kernels = executable('random-kernels',
  files('accesses.c', 'chance.c', 'coverage.c', 'draft.c', 'expressions.c', 'host.c', 'indices.c',
    'launch.c', 'main.c', 'outcome.c', 'plan.c', 'program.c', 'regions.c', 'statements.c',
    'trial.c', 'writer.c'),
  dependencies: [harness_dep, internal_dep],
)

# The interpreter against itself checks the generator: that its kernels are valid, trap only as
# planned, and cover the opcode table.
test('random-vm', random_kernels, args: ['--units', 'vm', '--count', '4000', '--launches', '1'],
  timeout: 600)
