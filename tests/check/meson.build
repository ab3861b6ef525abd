foreach name : ['cases', 'clocks', 'launches']
  test('check ' + name, executable('test_' + name, name + '.c',
    dependencies: [harness_dep, name == 'clocks' ? internal_dep : kernelcast_dep]),
    env: {'CASES_FOLDER': meson.current_source_dir() / 'cases'}, suite: 'check', timeout: 300)
endforeach
