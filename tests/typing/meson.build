# Tests of the inference engine, through a small language of their own.
typing_tests = {}
foreach name : ['compiling', 'programs']
  typing_tests += {name: executable('typing_' + name, name + '.c', 'language.c',
    dependencies: [harness_dep, kernelcast_dep])}
endforeach

test('typing', typing_tests['compiling'], suite: 'typing')
foreach unit : units
  test('typing on ' + unit, typing_tests['programs'], env: {'KERNELCAST_UNIT': unit},
    suite: 'typing', timeout: 300)
endforeach
test('example language', find_program('example.sh'), args: postfix, suite: 'typing')
