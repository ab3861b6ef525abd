sources += files(
  'buffers.c', 'element.c', 'factors.c', 'fold.c', 'lower.c', 'mma.c', 'place.c', 'plan.c',
  'steps.c', 'sweep.c', 'trace.c',
)
