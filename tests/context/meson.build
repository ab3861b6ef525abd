# Tests of the random opcodes and of contexts. KERNELCAST_UNIT aims a program at a unit.
random_reference = static_library('random-reference', 'reference.c',
  dependencies: [harness_dep, kernelcast_dep])

foreach name, aims : {'opcodes': units, 'fills': units, 'sharing': ['cpu'], 'statistics': ['cpu']}
  program = executable('context-' + name, name + '.c', link_with: random_reference,
    dependencies: [harness_dep, kernelcast_dep])
  foreach unit : aims
    test('random @0@ on @1@'.format(name, unit), program, env: {'KERNELCAST_UNIT': unit},
      suite: 'context', timeout: 300)
  endforeach
endforeach

test('random on a posing device',
  executable('context-devices', 'devices.c', '../opencl/fixture.c', link_with: random_reference,
    dependencies: [harness_dep, kernelcast_dep, dl]),
  env: {'OPENCL_SHIM': shim.full_path()}, depends: shim, suite: 'context', timeout: 300)
