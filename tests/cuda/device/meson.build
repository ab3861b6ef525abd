cuda_tests += {'name': 'cuda-language', 'sources': files('language.cu')}

# These test the headers, whose code no sanitizer sees, and a device takes seconds to build them.
foreach name : ['threads', 'maths', 'intrinsics']
  cuda_tests += {'name': 'cuda-' + name, 'sources': files(name + '.cu'), 'suite': ['unsanitized']}
endforeach

dialect_module = custom_target(input: 'dialect.cl', output: 'dialect.kcb', depfile: 'dialect.d',
  command: [cuda_compiler, '--bytecode', '@INPUT@', '-o', '@OUTPUT@', '-MD', '-MF', '@DEPFILE@'])
test_dialect = executable('test_dialect', 'dialect.c', dependencies: [harness_dep, kernelcast_dep])
foreach unit : units
  test('opencl-c on ' + unit, test_dialect, depends: dialect_module, suite: 'cuda', timeout: 120,
    env: {'KERNELCAST_UNIT': unit, 'DIALECT': dialect_module.full_path()})
endforeach
