subdir('opencl')
