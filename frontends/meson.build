# The languages, which link the library. The typing folder is a part of the library itself.
subdir('python')
subdir('lua')
subdir('cuda')
