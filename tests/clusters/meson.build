# They reach no code of ours that the other tests do not.
if have_python_tests
  cluster_test = ['-m', 'pytest', '-q', '-p', 'no:cacheprovider']
  test('dask', python, args: [cluster_test, files('test_dask.py')], env: python_variables,
    depends: python_package, suite: ['clusters', 'unsanitized'], timeout: 240)
  if have_mpi
    test('mpi', python, args: [cluster_test, files('test_mpi.py')],
      env: {'MPI_HEAT': mpi_heat.full_path(), 'MPIEXEC': mpiexec.full_path(),
        'PYTHONDONTWRITEBYTECODE': '1'},
      depends: mpi_heat, suite: ['clusters', 'unsanitized'], timeout: 240)
  endif
endif
