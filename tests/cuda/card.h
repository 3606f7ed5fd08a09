/* What the stand-in's libraries share. It is all in its libcuda.so.1. */
#pragma once

#include "stand_in.h"

#include <cuda_runtime_api.h>

extern stand_in_state stand_in;

/* driver.c */

enum { DEVICES = 2 };
struct CUctx_st {
    int device;
};
typedef struct CUctx_st context;

/* Every call that can fail starts here. False if it is to. */
bool begin_call(void);
/* Counts a misuse, and says why it is one. */
void refuse(const char *reason);

INLINE bool breaks(bool holds, const char *rule) {
    if (!holds) refuse(rule);
    return !holds;
}

/* STAND_IN_DEFECT spoils cuBLAS's gemm for a whole program: it is `wrong`, or a `crash`, or a `fault`. */
bool has_defect(const char *name);

int current_device(void);
/* As in the runtime, a thread that has none gets its device's primary one. */
context *current_context(void);
void bind_primary_context(int device);

/* memory.c */

typedef enum { ON_DEVICE, PINNED, REGISTERED } memory_kind;
typedef struct region {
    char *start;
    int64_t bytes;
    memory_kind kind;
    const context *owner;
    unsigned long long id;
    struct region *next;
} region;

void region_add(void *start, int64_t bytes, memory_kind kind);
/* Returns its bytes, or 0 if no region of that kind starts there. */
int64_t region_remove(const void *start, memory_kind kind);
/* One that has any of those bytes, or NULL: they are pageable. */
const region *region_touching(const void *start, int64_t bytes);
/* The one that has them all, or NULL. */
const region *region_holding(const void *start, int64_t bytes);
/* True if they lie in one allocation on the device, of the current context. */
bool is_on_device(const void *start, int64_t bytes);
/* The same for an aligned, column-major matrix. */
bool is_device_matrix(const void *start, int64_t rows, int64_t cols, int64_t ld, int64_t scalar_bytes);

/* streams.c */

typedef struct CUstream_st stream;
typedef struct {
    stream *stream;   /* NULL: it has always happened */
    int64_t position; /* else once the stream has run this much */
} point;

typedef void action(const void *arguments);

stream *stream_create(void);
void stream_destroy(stream *s);
/* NULL unless it is alive. */
const context *stream_context(const stream *s);
/* The arguments are copied. `abandon` may be NULL, and is called in place of `run` at a sticky fault. */
void stream_add(stream *s, action *run, action *abandon, const void *arguments, size_t bytes);
void stream_add_wait(stream *s, point awaited);
point stream_end(stream *s);
bool has_happened(point p);
void run_until(point p);
void run_everything(void);
void run_a_little(void);
void abandon_everything(void);
int random_below(int limit);
