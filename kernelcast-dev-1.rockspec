-- Builds the Lua module from this checkout: luarocks --lua-version 5.4 make
-- It is compiled as the tests are. MESON_OPTIONS, in the environment, is passed to `meson setup`.
rockspec_format = "3.0"
package = "kernelcast"
version = "dev-1"
source = {url = "git+file://."}
description = {
  summary = "Runs ordinary Lua functions as data-parallel kernels",
  detailed = [[
    Compiles a function's bytecode for a SIMD thread pool or an OpenCL device. Building needs meson,
    SLEEF, libffi and the OpenCL headers; native code needs the headers of LLVM 19 or newer.
  ]],
  license = "Apache-2.0",
}
supported_platforms = {"linux"}
dependencies = {"lua >= 5.4, < 5.5"}
build = {
  type = "command",
  build_command = [[
    rm -rf build-rock &&
    meson setup build-rock -Dlua=enabled -Dpython=disabled -Dtests=disabled -Dexamples=disabled \
      -Dcuda=disabled "-Dc_args=['-I$(LUA_INCDIR)']" $MESON_OPTIONS &&
    meson compile -C build-rock rock]],
  install_command = [[install -Ds build-rock/frontends/lua/rock.so "$(LIBDIR)/kernelcast.so"]],
  copy_directories = {},
}
