# Tests of the random opcodes and of contexts. KERNELCAST_UNIT aims a program at a unit.
random_reference = static_library('random-reference', 'reference.c',
  dependencies: [harness_dep, kernelcast_dep])

foreach name : ['opcodes']
  program = executable('context-' + name, name + '.c', link_with: random_reference,
    dependencies: [harness_dep, kernelcast_dep])
  foreach unit : units
    test('random @0@ on @1@'.format(name, unit), program, env: {'KERNELCAST_UNIT': unit},
      suite: 'context', timeout: 300)
  endforeach
endforeach
