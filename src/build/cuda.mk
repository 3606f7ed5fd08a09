# libtchol_cuda, if there is a toolkit with cuBLAS 12 or later. NVCC= builds without it.

NVCC ?= $(shell command -v nvcc || ls /usr/local/cuda/bin/nvcc 2>/dev/null)
CUDA_HOME := $(if $(NVCC),$(abspath $(dir $(realpath $(NVCC)))..))
HAS_CUDA := $(if $(NVCC),$(shell grep -ls cublasDgemm_v2_64 $(CUDA_HOME)/include/cublas_api.h /usr/include/cublas_api.h))

ifneq ($(HAS_CUDA),)
CUDA_INCLUDES := $(if $(wildcard $(CUDA_HOME)/include/cublas_api.h),-isystem $(CUDA_HOME)/include)
CUDA_LIBS := -L$(CUDA_HOME)/lib64 -Wl,-rpath,$(CUDA_HOME)/lib64 -lcublas -lcudart
# Machine code for each family of cards, and PTX for later ones.
CUDA_ARCH ?= -arch=all-major

CUDA_OBJECTS := $(call plain_objects,src/gpu/cuda/backend.c) $(call typed_objects,src/gpu/cuda/operations.c)
CUSOLVER_OBJECT := $(call plain_objects,bench/peers/cusolver.c)
$(CUDA_OBJECTS) $(CUSOLVER_OBJECT): LANGUAGE += $(CUDA_INCLUDES)
MORE_OBJECTS += $(CUDA_OBJECTS) $(CUSOLVER_OBJECT)
MORE_INCLUDES += $(CUDA_INCLUDES)

$(BUILD)/obj/src/gpu/cuda/leaf.%.cubin.o: src/gpu/cuda/leaf.cu src/gpu/cuda/leaf.h
	$(call step,NVCC) $(NVCC) $(CUDA_ARCH) -Isrc -Xcompiler -fPIC,-fvisibility=hidden,-fno-exceptions,-fno-threadsafe-statics \
	    $(if $(WERROR),-Werror all-warnings) -DPRECISION_$* -DLAUNCHER=$*_leaf_potrf \
	    -DREAL=$(if $(filter s c,$*),float,double) -DPARTS=$(if $(filter c z,$*),2,1) -c $< -o $@

$(BUILD)/libtchol_cuda.so.$(VERSION): $(CUDA_OBJECTS) $(PRECISIONS:%=$(BUILD)/obj/src/gpu/cuda/leaf.%.cubin.o)
	$(call step,LD) $(LINK_SHARED) -Wl,--no-undefined $^ $(CUDA_LIBS)

$(BUILD)/peer-cusolver.so: $(CUSOLVER_OBJECT)
	$(call step,LD) $(LINK_SHARED) -Wl,--no-undefined $^ $(CUDA_LIBS) -lcusolver

SHARED_LIBRARIES += libtchol_cuda
all: $(BUILD)/libtchol_cuda.so
endif
