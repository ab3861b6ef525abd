folder = '-DFOLDER="@0@"'.format(meson.current_source_dir())

# localedef gives 1 for warnings, here about the categories that the locale leaves out.
comma_locale = custom_target('comma-locale',
  input: ['comma.locale', 'comma.charmap'],
  output: 'comma',
  command: ['sh', '-c', 'localedef --quiet -c -i "$0" -f "$1" "./$2"; test $? -le 1', '@INPUT@',
    '@OUTPUT@'],
  build_by_default: true,
)

foreach name : ['text', 'constants', 'verifier', 'binary', 'builder', 'jumps', 'arrays', 'tiles']
  program = executable('forms-' + name, name + '.c', 'common.c',
    c_args: folder,
    dependencies: [harness_dep, kernelcast_dep],
  )
  test(name, program, suite: 'forms', timeout: 120, depends: comma_locale,
    env: name == 'constants' ? {'LOCPATH': meson.current_build_dir()} : {})
endforeach

test('memory', executable('forms-memory', 'memory.c', 'common.c',
  link_args: '-Wl,--wrap=malloc,--wrap=calloc',
  dependencies: [harness_dep, internal_dep],
), suite: 'forms')

test('summaries', executable('forms-summaries', 'summaries.c', 'common.c',
  dependencies: [harness_dep, internal_dep],
), suite: 'forms')

opcode_reference = executable('opcode-reference', 'opcode_reference.c',
  c_args: folder,
  include_directories: public_headers,
)
test('opcode-reference', opcode_reference, suite: 'forms')
run_target('update-opcodes', command: [opcode_reference, '--write'])
