sources += files('arena.c', 'dynamic.c', 'error.c', 'number.c', 'vector.c')
