foreach name : ['claims', 'forecast', 'stages', 'quota', 'variants'] + (have_jit ? ['race'] : [])
  test(name, executable(name, name + '.c', dependencies: [harness_dep, internal_dep]),
    suite: 'scheduler')
endforeach
