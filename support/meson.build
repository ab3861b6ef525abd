sources += files('arena.c', 'dynamic.c', 'error.c', 'number.c', 'thread.c', 'vector.c')
