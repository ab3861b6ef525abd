# A small language. Unlike the other examples it needs nothing but the library.
postfix = executable('postfix', 'postfix.c', dependencies: kernelcast_dep,
  build_by_default: not get_option('examples').disabled())
