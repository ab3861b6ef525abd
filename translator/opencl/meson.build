sources += files('atomics.c', 'control.c', 'emit.c', 'entry.c', 'fragments.c', 'group.c', 'helpers.c', 'memory.c',
  'names.c', 'operation.c', 'plan.c', 'serial.c', 'statement.c', 'team.c', 'traps.c')
