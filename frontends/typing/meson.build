# Type inference for dynamic languages.
sources += files('compile.c', 'liveness.c', 'object.c', 'pin.c', 'program.c', 'routine.c',
  'rules.c', 'typer.c')
sources += files('call.c', 'infer.c', 'member.c', 'merge.c', 'statement.c', 'term.c', 'value.c')
sources += files('array.c', 'compare.c', 'complex.c', 'element.c', 'loop.c', 'operator.c',
  'scalar.c', 'sequence.c')
sources += files('builtin.c', 'builtin_basics.c', 'builtin_cooperation.c', 'builtin_maths.c',
  'builtin_numeric.c', 'builtin_random.c', 'builtin_storage.c', 'builtin_text.c')
sources += files('tile/dtype.c', 'tile/folds.c', 'tile/layout.c', 'tile/maths.c', 'tile/memory.c',
  'tile/products.c', 'tile/shape.c')
sources += files('emit.c', 'emit_body.c')
