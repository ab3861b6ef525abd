dependencies += [dependency('sleef'), dependency('libffi')]
sources += files(
  'atomic.c', 'cpu.c', 'launch.c', 'library.c', 'module.c', 'opcode.c', 'type.c', 'view.c',
  'wait.c',
  'verifier/control.c', 'verifier/graph.c', 'verifier/operations.c', 'verifier/verify.c',
)

subdir('forms')
subdir('interpreter')
