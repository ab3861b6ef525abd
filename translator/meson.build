sources += files(
  'atomics.c', 'axes.c', 'build.c', 'check.c', 'dead.c', 'fold.c', 'hoist.c', 'ids.c', 'intervals.c',
  'ir.c', 'lower.c', 'lower_arrays.c', 'narrow.c', 'print.c', 'privates.c', 'promote.c', 'rewrite.c', 'simplify.c',
  'translate.c', 'unroll.c',
  'phases/collectives.c', 'phases/cut.c', 'phases/spine.c', 'phases/values.c',
)

subdir('opencl')
