foreach name : ['quota', 'variants']
  test(name, executable(name, name + '.c', dependencies: [harness_dep, internal_dep]),
    suite: 'scheduler')
endforeach
