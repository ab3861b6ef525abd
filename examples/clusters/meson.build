# Meson's own search knows only Open MPI by name.
mpi = dependency('mpi-c', 'mpich', 'ompi-c', required: false, include_type: 'system')
mpiexec = find_program('mpiexec', required: false)
have_mpi = stb.found() and mpi.found() and mpiexec.found()
if have_mpi
  mpi_heat = executable('mpi_heat', 'mpi_heat.c', dependencies: [example_dep, mpi])
endif
