sources += files(
  'arguments.c', 'cpu.c', 'execute.c', 'inspect.c', 'instance.c', 'range.c', 'units.c',
  'variants.c',
)

subdir('opencl')
