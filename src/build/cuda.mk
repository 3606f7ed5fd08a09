# libtchol_cuda, if there is a toolkit with cuBLAS 12 or later. NVCC= builds without it.

NVCC ?= $(if $(filter linux,$(SYSTEM)),$(shell command -v nvcc || ls /usr/local/cuda/bin/nvcc 2>/dev/null))
CUDA_HOME := $(if $(NVCC),$(abspath $(dir $(realpath $(NVCC)))..))
HAS_CUDA := $(if $(NVCC),$(shell grep -ls cublasDgemm_v2_64 $(CUDA_HOME)/include/cublas_api.h /usr/include/cublas_api.h))

.PHONY: needs-cuda

needs-cuda:
	@test -n "$(HAS_CUDA)" || { echo "no CUDA toolkit with cuBLAS 12 or later was found; set NVCC" && exit 1; }

ifneq ($(HAS_CUDA),)
CUDA_INCLUDES := $(if $(wildcard $(CUDA_HOME)/include/cublas_api.h),-isystem $(CUDA_HOME)/include)
CUDA_LIBS := -L$(CUDA_HOME)/lib64 -Wl,--enable-new-dtags,-rpath,$(CUDA_HOME)/lib64 -lcublas -lcudart
# Machine code for each family of cards, and PTX for later ones.
CUDA_ARCH ?= -arch=all-major

CUDA_OBJECTS := $(call plain_objects,$(addprefix src/gpu/cuda/,backend.c context.c link.c)) $(call typed_objects,src/gpu/cuda/operations.c)
CUSOLVER_OBJECT := $(call plain_objects,bench/peers/cusolver.c)
$(CUDA_OBJECTS) $(CUSOLVER_OBJECT): LANGUAGE += $(CUDA_INCLUDES)
CUDA_STAMP := $(call stamp,cuda,$(CUDA_HOME) $(CUDA_ARCH) $(WERROR))
$(CUDA_OBJECTS) $(CUSOLVER_OBJECT): $(CUDA_STAMP)
MORE_OBJECTS += $(CUDA_OBJECTS) $(CUSOLVER_OBJECT)
MORE_INCLUDES += $(CUDA_INCLUDES)

# $(1): the precision.
leaf_flags = -DKERNEL=$(1)_leaf_kernel -DREAL=$(if $(filter s c,$(1)),float,double) -DPARTS=$(if $(filter c z,$(1)),2,1)

$(BUILD)/obj/src/gpu/cuda/leaf.%.cubin.o: $(addprefix src/gpu/cuda/,leaf.cu leaf.h leaf_kernel.h) $(CUDA_STAMP)
	$(call step,NVCC) $(NVCC) $(CUDA_ARCH) -Isrc -Xcompiler -fPIC,-fvisibility=hidden,-fno-exceptions,-fno-threadsafe-statics \
	    $(if $(WERROR),-Werror all-warnings) -DPRECISION_$* -DLAUNCHER=$*_leaf_potrf $(call leaf_flags,$*) -c $< -o $@

$(BUILD)/libtchol_cuda.so.$(VERSION): $(CUDA_OBJECTS) $(PRECISIONS:%=$(BUILD)/obj/src/gpu/cuda/leaf.%.cubin.o)
	$(call step,LD) $(LINK_SHARED) -Wl,--no-undefined $^ $(CUDA_LIBS) -ldl

$(BUILD)/peer-cusolver.so: $(CUSOLVER_OBJECT)
	$(call step,LD) $(LINK_SHARED) -Wl,--no-undefined $^ $(CUDA_LIBS) -lcusolver

SHARED_LIBRARIES += libtchol_cuda
all: $(BUILD)/libtchol_cuda.so

include bench/gpu/gpu.mk tests/cuda/stand_in.mk
endif
