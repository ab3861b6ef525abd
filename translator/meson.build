sources += files(
  'ahead.c', 'atomics.c', 'axes.c', 'bounds.c', 'build.c', 'check.c', 'dead.c', 'defer.c',
  'elements.c', 'flatten.c', 'fold.c', 'hoist.c', 'ids.c', 'indices.c', 'interval.c', 'intervals.c',
  'ir.c', 'lockstep.c', 'loops.c', 'lower.c', 'lower_arrays.c', 'narrow.c', 'owners.c', 'premise.c',
  'print.c', 'privates.c', 'promote.c', 'reals.c', 'reductions.c', 'rewrite.c', 'run.c', 'sample.c',
  'saturate.c', 'simplify.c', 'spread.c', 'stretch.c', 'teams.c', 'traffic.c', 'translate.c',
  'unroll.c',
  'maths/circular.c', 'maths/divide.c', 'maths/expand.c', 'maths/exponential.c', 'maths/formula.c',
  'maths/inline.c', 'maths/series.c',
  'phases/collectives.c', 'phases/cut.c', 'phases/spine.c', 'phases/values.c',
)

subdir('opencl')
