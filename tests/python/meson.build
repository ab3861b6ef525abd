# Tests of the Python package, run against the build folder.
have_python_tests = false
if python_package.length() == 0
  subdir_done()
endif

needs = run_command(python, '-c', 'import distributed, ipykernel, numpy, PIL, pytest', check: false)
if needs.returncode() != 0
  warning('The Python tests need the test group of pyproject.toml; scripts/test installs it.')
  subdir_done()
endif

have_python_tests = true
python_variables = environment({'PYTHONPATH': python_path, 'PYTHONDONTWRITEBYTECODE': '1'})
if get_option('b_sanitize').contains('address')
  # Python is not instrumented, so the runtime must be preloaded; and it frees little at exit.
  runtime = cc.get_id() == 'clang' ? 'libclang_rt.asan-@0@.so'.format(host_machine.cpu()) : 'libasan.so'
  found = run_command(cc.cmd_array(), '-print-file-name=' + runtime, check: true)
  python_variables.set('LD_PRELOAD', found.stdout().strip())
  python_variables.append('ASAN_OPTIONS', 'detect_leaks=0')
endif

# Each test has its unit as a marker, or none if one run is enough.
selections = {'python': 'not (vm or jit or opencl)'}
foreach unit : units
  selections += {'python on ' + unit: unit}
endforeach
foreach name, selection : selections
  test(name, python,
    args: ['-m', 'pytest', '-q', '-p', 'no:cacheprovider', '-m', selection, meson.current_source_dir()],
    env: python_variables, depends: python_package, timeout: 600,
    # The extension's C is the same on every unit.
    suite: ['python'] + (selection in ['jit', 'opencl'] ? ['unsanitized'] : []))
endforeach
