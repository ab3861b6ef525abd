# The package works from this build folder as well as from a prefix.
package_folder = get_option('libdir') / 'cmake' / 'Kernelcast'
configure_file(input: 'KernelcastConfig.cmake', output: '@PLAINNAME@', copy: true,
  install_dir: package_folder)
configure_file(input: 'KernelcastConfigVersion.cmake.in', output: '@BASENAME@',
  configuration: {'VERSION': meson.project_version()}, install_dir: package_folder)
