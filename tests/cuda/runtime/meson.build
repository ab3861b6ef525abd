# Only launches differ among the units of the host.
foreach name : ['memory', 'streams', 'driver']
  program = executable(name, name + '.c', 'fixture.c',
    dependencies: [harness_dep, kernelcast_dep, cuda_dep, threads])
  foreach unit : ['cpu', 'opencl']
    is_raced = name == 'streams' and unit == 'cpu'
    race_programs += is_raced ? [program] : []
    test('cuda-@0@ on @1@'.format(name, unit), program, env: {'KERNELCAST_UNIT': unit},
      suite: is_raced ? ['cuda', 'races'] : 'cuda')
  endforeach
endforeach

cuda_tests += {'name': 'cuda-launches', 'sources': files('launches.cu'),
  'c_sources': files('fixture.c'), 'units': units + ['check', 'auto']}
