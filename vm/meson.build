dependencies += [dependency('sleef'), dependency('libffi')]
sources += files(
  'cpu.c', 'launch.c', 'library.c', 'module.c', 'opcode.c', 'type.c', 'view.c',
  'verifier/control.c', 'verifier/graph.c', 'verifier/operations.c', 'verifier/verify.c',
)

subdir('forms')
subdir('interpreter')
