if not have_cuda
  subdir_done()
endif

subdir('translate')
subdir('cc')
subdir('device')
subdir('runtime')
subdir('blas')
