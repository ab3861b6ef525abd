# The loader is opened at run time, so only its headers are needed.
assert(cc.has_header('CL/cl.h'), 'The OpenCL headers are missing: install opencl-c-headers')
sources += files(
  'buffers.c',
  'capacity.c',
  'cargo.c',
  'devices.c',
  'driver.c',
  'execute.c',
  'job.c',
  'layout.c',
  'memory.c',
  'program.c',
  'repair.c',
  'scout.c',
  'slicer.c',
  'staging.c',
  'transfers.c',
  'vendors.c',
  'visit.c',
)
