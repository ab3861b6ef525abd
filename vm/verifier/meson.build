# The verifier.
sources += files('access.c', 'collective.c', 'control.c', 'graph.c', 'operations.c', 'storage.c',
  'summary.c', 'tiles.c', 'verify.c', 'waits.c')
