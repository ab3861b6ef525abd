sources += files(
  'blocks.c', 'buffers.c', 'element.c', 'factors.c', 'fold.c', 'lower.c', 'mma.c', 'place.c',
  'plan.c', 'prefetch.c', 'slabs.c', 'steps.c', 'sweep.c', 'trace.c', 'transpose.c',
)
