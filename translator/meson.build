sources += files(
  'atomics.c', 'axes.c', 'build.c', 'check.c', 'dead.c', 'fold.c', 'hoist.c', 'ids.c', 'intervals.c',
  'ir.c', 'lower.c', 'lower_arrays.c', 'narrow.c', 'print.c', 'privates.c', 'promote.c', 'rewrite.c', 'simplify.c',
  'translate.c', 'unroll.c',
  'maths/circular.c', 'maths/divide.c', 'maths/expand.c', 'maths/exponential.c', 'maths/formula.c',
  'maths/inline.c', 'maths/series.c',
  'phases/collectives.c', 'phases/cut.c', 'phases/spine.c', 'phases/values.c',
)

subdir('opencl')
