assert(find_program('pkg-config', 'pkgconf', required: false).found(),
  'pkg-config is missing: install pkg-config')
foreach name, package : {'sleef': 'libsleef-dev', 'libffi': 'libffi-dev'}
  needed = dependency(name, required: false)
  assert(needed.found(), '@0@ is missing: install @1@'.format(name, package))
  dependencies += needed
endforeach

sources += files(
  'atomic.c', 'cpu.c', 'launch.c', 'library.c', 'module.c', 'opcode.c', 'random.c', 'shape.c',
  'type.c', 'view.c', 'wait.c',
)

subdir('check')
subdir('forms')
subdir('interpreter')
subdir('tiles')
subdir('verifier')
