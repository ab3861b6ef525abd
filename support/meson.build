sources += files('arena.c', 'dynamic.c', 'error.c', 'gather.c', 'number.c', 'thread.c', 'vector.c')
