/* Small things that every layer uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif

#define NOINLINE __attribute__((noinline))
#define UNUSED __attribute__((unused))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Arrays of vectors stay in registers only if every function on them is inlined, and every loop over them
 * unrolled in full. With a sanitizer's checks in each copy, that would take minutes a file to compile. */
#if defined(SANITIZED)
#define INLINE static inline UNUSED
#define UNROLLED_FOR for
#elif defined(__clang__)
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED_FOR _Pragma("clang loop unroll(full)") for
#else
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED_FOR _Pragma("GCC unroll 32") for
#endif

#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define QUOTE_EXPANDED(a) #a
#define QUOTE(a) QUOTE_EXPANDED(a)

/* Ends the declaration of a function that libtchol_mpi uses too. It is no part of the public interface. */
#define SHARED(name) __asm__("tchol_private_" QUOTE(name)) __attribute__((visibility("default")))

enum { CACHE_LINE = 64 };

INLINE int64_t min(int64_t a, int64_t b) { return a < b ? a : b; }
INLINE int64_t max(int64_t a, int64_t b) { return a > b ? a : b; }
INLINE int64_t clamp(int64_t x, int64_t low, int64_t high) { return min(max(x, low), high); }
INLINE int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
INLINE int64_t round_up(int64_t a, int64_t multiple) { return ceil_div(a, multiple) * multiple; }

INLINE int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}
