shim = shared_module('opencl-shim', 'shim.c', include_directories: all_headers,
  dependencies: cc.find_library('dl'))

foreach name : ['failures', 'devices', 'guest']
  test('opencl-' + name,
    executable(name, name + '.c', 'fixture.c',
      dependencies: [harness_dep, kernelcast_dep, cc.find_library('dl')]),
    env: {'OPENCL_SHIM': shim.full_path()}, depends: shim, suite: 'opencl', timeout: 120)
endforeach

oclgrind = find_program('oclgrind', required: false)
under_oclgrind = find_program('under-oclgrind')

foreach name : ['staging', 'kernels']
  program = executable(name, name + '.c', dependencies: [harness_dep, kernelcast_dep])
  test('opencl-' + name, program, suite: 'opencl', timeout: 120)
  if oclgrind.found()
    test('oclgrind-' + name, under_oclgrind, args: program, suite: 'oclgrind', timeout: 120)
  endif
endforeach
