foreach name : ['passes', 'axes', 'phases'] + (have_jit ? ['widening', 'loops'] : [])
  test(name, executable(name, name + '.c', 'fixture.c', dependencies: [harness_dep, internal_dep]),
    suite: 'translator', timeout: 120)
endforeach

test('intervals', executable('intervals', 'intervals.c', '../random/chance.c',
  dependencies: [harness_dep, internal_dep]), suite: 'translator')

test('reals', executable('reals', 'reals.c', 'fixture.c', '../random/chance.c',
  dependencies: [harness_dep, internal_dep]), suite: 'translator')

test('device-plans', executable('device-plans', 'devices.c',
  dependencies: [harness_dep, internal_dep]), suite: 'translator')
