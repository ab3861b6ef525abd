# The examples use every interface, and link programs of their own to the plain library.
if (have_python_tests and have_cuda and have_lua and have_jit and examples.length() > 0 and
    find_program('lua5.4', required: false).found() and get_option('b_sanitize') == 'none')
  test('docs', python, args: ['-m', 'pytest', '-q', '-p', 'no:cacheprovider', files('test_docs.py')],
    env: {'BUILD': meson.project_build_root(), 'PYTHONPATH': python_path,
      'PYTHONDONTWRITEBYTECODE': '1'},
    depends: [python_package, lua_module, command, cuda_compiler, cuda_libraries, postfix],
    timeout: 300)
endif
