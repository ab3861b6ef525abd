# A small language. Unlike the other examples it needs nothing but the library.
postfix = executable('postfix', 'postfix.c', dependencies: kernelcast_dep)
