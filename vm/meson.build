dependencies += [dependency('sleef'), dependency('libffi')]
sources += files('cpu.c', 'module.c', 'opcode.c', 'type.c', 'view.c')

subdir('forms')
subdir('interpreter')
