# The Python package. It can be imported from the build folder, with `python_path` as PYTHONPATH.
python_package = []
python_path = meson.current_build_dir()
python = import('python').find_installation(required: get_option('python'))
if not python.found()
  subdir_done()
endif

python_headers = python.dependency(include_type: 'system', required: false)
if not (python.language_version().version_compare('>=3.11') and python_headers.found()
        and cc.has_header('Python.h', dependencies: python_headers))
  assert(not get_option('python').enabled(),
    'the Python package needs Python 3.11 or newer with its headers: install python3-dev')
  subdir_done()
endif

python_native_sources = files(
  'native/arrays.c', 'native/compile.c', 'native/copies.c', 'native/errors.c', 'native/generator.c',
  'native/gil.c', 'native/indexing.c', 'native/launch.c', 'native/launcher.c', 'native/module.c',
  'native/output.c', 'native/plan.c', 'native/program.c', 'native/range.c', 'native/report.c',
  'native/resident.c', 'native/steps.c', 'native/stream.c', 'native/units.c', 'native/work.c',
)
subdir('kernelcast')

# An installer caches the bytecode of the sources, and so does this, or imports would take longer.
python_package += custom_target('package', output: 'package', capture: true,
  command: [python, '-m', 'compileall', '-q', '-f', python_path / 'kernelcast'],
  depends: python_package, build_by_default: true)
