# The verifier.
sources += files('access.c', 'collective.c', 'control.c', 'graph.c', 'operations.c', 'storage.c',
  'summary.c', 'verify.c', 'waits.c')
