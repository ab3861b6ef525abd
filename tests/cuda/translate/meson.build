cuda_tests += {'name': 'cuda-lowering', 'sources': files('lowering.cu')}
