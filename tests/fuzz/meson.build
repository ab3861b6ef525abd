# scripts/fuzz builds these with libFuzzer. Any other build replays their seeds.
fuzzing = ' '.join(get_option('c_args')).contains('fuzzer-no-link')
exercise = static_library('exercise', ['exercise.c'] + (fuzzing ? [] : ['replay.c']),
  dependencies: internal_dep)

seeds = {
  'assembler': ['examples/*.kca', 'tests/*/*.kca', 'tests/*/cases/*.kca'],
  'loader': ['tests/forms/*.kcb'],
  'npy': ['tests/cli/data/*.np?'],
}
foreach name, patterns : seeds
  target = executable('fuzz-' + name, name + '.c', name == 'npy' ? npy_sources : [],
    link_with: exercise,
    link_args: fuzzing ? ['-fsanitize=fuzzer'] : [],
    dependencies: internal_dep,
  )
  if not fuzzing
    test('seeds of ' + name, target, args: patterns, workdir: meson.project_source_root(),
      suite: 'fuzz')
  endif
endforeach
