dependencies += [dependency('sleef'), dependency('libffi')]
sources += files(
  'atomic.c', 'cpu.c', 'launch.c', 'library.c', 'module.c', 'opcode.c', 'type.c', 'view.c',
  'wait.c',
)

subdir('check')
subdir('forms')
subdir('interpreter')
subdir('verifier')
