test_cc = executable('test_cc', 'test_cc.c', meson.project_source_root() / 'tests/cli/shell.c',
  c_args: '-DDATA_FOLDER="@0@"'.format(meson.current_source_dir() / 'data'),
  dependencies: [harness_dep, kernelcast_dep])

with_command = environment({'PACKAGE': meson.project_build_root() / 'frontends/cuda/cmake'})
with_command.prepend('PATH', meson.project_build_root() / 'cli')
parts = {
  'flags': ['wrong_usage', 'dependencies', 'inputs_are_safe', 'interruption'],
  'modules': ['failures'],
}
foreach part, names : parts
  test('cuda-cc-' + part, test_cc, args: names, env: with_command, suite: ['cuda', 'cli'],
    depends: [command, cuda_compiler, cuda_libraries], timeout: 240)
endforeach
