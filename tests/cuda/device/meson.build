cuda_tests += {'name': 'cuda-language', 'sources': files('language.cu')}

# These test the headers, whose code no sanitizer sees, and a device takes seconds to build them.
foreach name : ['threads', 'maths', 'intrinsics']
  cuda_tests += {'name': 'cuda-' + name, 'sources': files(name + '.cu'), 'suite': ['unsanitized']}
endforeach

# From 2.0 on, pointers are generic, and the header has other overloads for them.
test_dialect = executable('test_dialect', 'dialect.c', dependencies: [harness_dep, kernelcast_dep])
foreach version, its_units : {'1.2': units, '2.0': ['vm']}
  made = custom_target(input: 'dialect.cl', output: 'dialect-@0@.kcb'.format(version),
    depfile: 'dialect-@0@.d'.format(version),
    command: [cuda_compiler, '--bytecode', '-cl-std=CL' + version, '@INPUT@', '-o', '@OUTPUT@',
      '-MD', '-MF', '@DEPFILE@'])
  foreach unit : its_units
    test('opencl-c-@0@ on @1@'.format(version, unit), test_dialect, depends: made, suite: 'cuda',
      env: {'KERNELCAST_UNIT': unit, 'DIALECT': made.full_path()}, timeout: 120)
  endforeach
endforeach
