samples = static_library('samples', 'functions.c', 'reference.c', 'samples.c',
  c_args: '-ffp-contract=off', dependencies: harness_dep)

programs = {}
foreach name : ['division', 'groups', 'halves', 'lockstep', 'maths', 'narrow', 'opcodes', 'printing',
    'reading', 'routines']
  programs += {name: executable('test_' + name, name + '.c', link_with: samples,
    dependencies: [harness_dep, name in ['reading', 'routines'] ? internal_dep : kernelcast_dep])}
endforeach

test('lockstep', programs['lockstep'], suite: 'interpreter', timeout: 300)
test('reading', programs['reading'], suite: 'interpreter', timeout: 300)
test('groups', programs['groups'], suite: 'interpreter')
test('atomics', executable('test_atomics', 'atomics.c', dependencies: [harness_dep, internal_dep]),
  suite: 'interpreter', timeout: 300)
test('waiting', executable('test_waiting', 'waiting.c', link_args: '-Wl,--wrap=clock_gettime',
  dependencies: [harness_dep, internal_dep]), suite: 'interpreter', timeout: 300)
test('printing', programs['printing'], suite: 'interpreter')
test('exhaustion', executable('test_exhaustion', 'exhaustion.c',
  link_args: '-Wl,--wrap=arena_array', dependencies: [harness_dep, internal_dep]),
  suite: 'interpreter')
test('opcodes, uniform', programs['opcodes'], args: 'one_item_at_a_time',
  env: {'KERNELCAST_UNIT': 'vm'}, suite: 'interpreter', timeout: 300)

# The pool is tested with all that the processor has, and with each lesser instruction set.
instruction_sets = host_machine.cpu_family() == 'x86_64' ? ['avx512', 'avx2', 'sse2'] : ['neon']

foreach isa : instruction_sets
  test('routines, up to ' + isa, programs['routines'], env: {'KERNELCAST_ISA': isa},
    suite: 'interpreter')
  if isa != 'avx512' # which has no exact routines of its own
    test('narrow, up to ' + isa, programs['narrow'], env: {'KERNELCAST_ISA': isa},
      suite: 'interpreter', timeout: 300)
  endif
endforeach

foreach unit : units
  foreach isa : unit == 'opencl' ? [instruction_sets[0]] : instruction_sets
    where = unit == 'opencl' ? unit : '@0@, up to @1@'.format(unit, isa)
    repeats = unit == 'jit' and isa != instruction_sets[0] # the same C, for other native code
    options = {'env': {'KERNELCAST_UNIT': unit, 'KERNELCAST_ISA': isa}, 'timeout': 300,
      'suite': ['interpreter'] + (repeats ? ['unsanitized'] : [])}
    test('opcodes on ' + where, programs['opcodes'], args: 'in_one_launch', kwargs: options)
    test('halves on ' + where, programs['halves'], kwargs: options)
    if unit == 'jit'
      test('division on ' + where, programs['division'], kwargs: options)
    endif
    # Fast math has no bound on devices.
    test('maths on ' + where, programs['maths'], args: unit == 'opencl' ? ['within_bounds'] : [],
      kwargs: options)
  endforeach
endforeach
