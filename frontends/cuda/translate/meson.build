cuda_translate = static_library('cuda_translate',
  'accesses.c', 'emit.c', 'idioms.c', 'image.c', 'indices.c', 'layout.c', 'lookup.c', 'memory.c',
  'names.c', 'operations.c', 'parameters.c', 'pointers.c', 'prepare.c', 'roots.c', 'scalars.c',
  'translate.c', 'translation.c',
  dependencies: [internal_dep, llvm_dep, cc.find_library('stdc++')],
)
