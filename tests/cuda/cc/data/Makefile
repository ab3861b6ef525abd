# Written as for NVIDIA's toolkit.
NVCC = nvcc
FLAGS = -O2 -m64 -arch sm_13 -gencode arch=compute_35,code=\"sm_35,compute_35\" -lineinfo \
	--ptxas-options=-v -maxrregcount 32 -Xcompiler "-Wall -fopenmp" -I/usr/local/cuda/include

old: old.o plain.c host.cpp
	$(NVCC) $(FLAGS) -lcudart -o $@ $^ -L/usr/local/cuda/lib64 -lcuda -lgomp

old.o: old.cu
	$(NVCC) $(FLAGS) --fmad=false -MMD -MP -c $<

-include old.d
