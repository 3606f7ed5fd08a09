# What bench/gpu.sh runs. None of it may need more than CUDA and the C library.

.PHONY: bench-gpu

GPU_BENCH_OBJECTS := $(call plain_objects,$(filter-out %/matrix.c,$(wildcard bench/gpu/*.c))) $(call typed_objects,bench/gpu/matrix.c)
$(GPU_BENCH_OBJECTS): LANGUAGE += $(CUDA_INCLUDES)
MORE_OBJECTS += $(GPU_BENCH_OBJECTS)

$(BUILD)/tchol-gpu-bench: $(GPU_BENCH_OBJECTS) $(call plain_objects,bench/util.c) | $(BUILD)/libtchol.so
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(WITH_TCHOL) $(CUDA_LIBS) -ldl -lm -o $@

bench-gpu: $(BUILD)/tchol-gpu-bench $(BUILD)/libtchol_cuda.so
