examples = []
stb = dependency('stb', required: get_option('examples'), include_type: 'system')
if not stb.found()
  subdir_done()
endif

example_dep = declare_dependency(
  link_with: static_library('example', 'example.c', include_directories: public_headers,
    dependencies: stb),
  compile_args: '-DKERNEL_FOLDER="@0@"'.format(meson.current_source_dir()),
  dependencies: [kernelcast_dep, stb, libm],
)

foreach name : ['vector_add', 'mandelbrot', 'black_scholes', 'nbody', 'life', 'convolve',
    'host_call', 'reduce', 'histogram', 'tiled_matmul', 'bitonic_sort', 'prefix_sum']
  examples += executable(name, name + '.c', dependencies: example_dep)
endforeach
