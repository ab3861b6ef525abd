sources += files('arena.c', 'dynamic.c', 'error.c', 'vector.c')
