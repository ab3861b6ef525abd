sources += files(
  'arguments.c',
  'assumptions.c',
  'claims.c',
  'cpu.c',
  'execute.c',
  'footprint.c',
  'inspect.c',
  'instance.c',
  'inventory.c',
  'range.c',
  'tallies.c',
  'units.c',
  'variants.c',
)

subdir('opencl')
subdir('stream')
