sources += files(
  'axes.c', 'build.c', 'check.c', 'dead.c', 'fold.c', 'hoist.c', 'ir.c', 'lower.c', 'print.c', 'promote.c',
  'rewrite.c', 'simplify.c', 'translate.c', 'unroll.c',
)

subdir('opencl')
