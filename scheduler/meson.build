sources += files(
  'arguments.c',
  'array.c',
  'assumptions.c',
  'automatic.c',
  'blocks.c',
  'claims.c',
  'copy.c',
  'cpu.c',
  'execute.c',
  'footprint.c',
  'forecast.c',
  'inspect.c',
  'instance.c',
  'inventory.c',
  'lease.c',
  'offer.c',
  'range.c',
  'stages.c',
  'strided.c',
  'tallies.c',
  'units.c',
  'variants.c',
  'views.c',
)

subdir('opencl')
subdir('stream')
