cuda_compiler = executable('kernelcast-cc',
  files('basics.c', 'chevrons.c', 'commands.c', 'compile.c', 'device.c', 'flags.c', 'link.c',
    'link_device.c', 'main.c', 'nvidia.c', 'objects.c', 'options.c', 'places.c', 'process.c'),
  c_args: [
    '-DLLVM_PROGRAMS="@0@"'.format(llvm['bindir']),
    '-DLLVM_LIBRARIES="@0@"'.format(llvm['libdir']),
    '-DINSTALLED_TOOLKIT="@0@"'.format(command_rpath.replace('$ORIGIN', '.') / 'kernelcast/cuda'),
  ],
  link_with: cuda_translate,
  dependencies: [internal_dep, llvm_dep],
  build_rpath: llvm['libdir'],
  install_rpath: llvm['libdir'],
  install: true,
)
