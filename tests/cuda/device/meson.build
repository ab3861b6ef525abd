foreach name : ['language', 'threads', 'maths', 'intrinsics']
  cuda_tests += {'name': 'cuda-' + name, 'sources': files(name + '.cu')}
endforeach
