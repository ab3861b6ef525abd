NVCC ?= $(CUDA_PATH)/bin/nvcc

.PHONY: solver
solver:
	$(NVCC) -c kernels.cu
	$(if $(CUDA_PATH),c++ -L$(CUDA_PATH)/lib64,$(NVCC)) main.cpp kernels.o -lcudart -o $@
	./$@
