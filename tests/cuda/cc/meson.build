test_cc = executable('test_cc', 'test_cc.c', meson.project_source_root() / 'tests/cli/shell.c',
  c_args: '-DDATA_FOLDER="@0@"'.format(meson.current_source_dir() / 'data'),
  dependencies: [harness_dep, kernelcast_dep])

with_command = environment({'PACKAGE': meson.project_build_root() / 'frontends/cuda/cmake'})
with_command.prepend('PATH', meson.project_build_root() / 'cli')
parts = {
  'flags': ['wrong_usage', 'spellings', 'dependencies', 'inputs_are_safe', 'interruption'],
  'sources': ['bytecode', 'launches_with_spaces'],
  'refusals': ['failures', 'unsupported_code', 'code_past_the_limits', 'beside_nvidias_toolkit'],
  'linking': ['relocatable_code', 'a_shared_library'],
}
if find_program('make', required: false).found()
  if fs.exists(llvm['libdir'] / 'libomp.so')
    parts += {'make': ['an_old_project']}
  endif
  if find_program('cmake', version: '>=3.20', required: false).found()
    parts += {'cmake': ['cmake_package']}
  endif
endif
# Builds by make and CMake reach no code of ours that the other parts do not, and refusals reach
# little for their time.
foreach part, names : parts
  test('cuda-cc-' + part, test_cc, args: names, env: with_command,
    suite: ['cuda', 'cli'] + (part in ['make', 'cmake', 'refusals'] ? ['unsanitized'] : []),
    depends: [command, cuda_compiler, cuda_libraries], timeout: 240)
endforeach

cuda_tests += {'name': 'cuda-example', 'units': units + ['check'],
  'sources': files(meson.project_source_root() / 'examples/cuda/dot.cu')}
