sources += files('control.c', 'emit.c', 'names.c', 'operation.c', 'statement.c')
