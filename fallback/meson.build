sources += files('compiler.c', 'pool.c', 'processors.c')

have_jit = true
sources += files('jit_absent.c')
