cuda_tests += {'name': 'cuda-lowering', 'sources': files('lowering.cu')}
cuda_tests += {'name': 'cuda-idioms', 'sources': files('idioms.cu'), 'units': units + ['check']}
