#include "harness.h"

#include <pthread.h>
#include <unistd.h>

static struct {
    const char *suite, *tags;
    const TTest *test;
    bool each_kernel_set;
} tests[1024];
static int test_count;

static tchol_kernels usable_sets[8];
static int usable_count;
static uint64_t random_state;
static const char *scratch;

void add_test(const char *suite, const TTest *test, const char *tags, bool each_kernel_set) {
    tests[test_count++] = (__typeof__(*tests)){suite, tags, test, each_kernel_set};
}

double uniform(void) {
    random_state = random_state * 2862933555777941757U + 3037000493U;
    return (double)(int64_t)(random_state | 1) * 0x1p-63;
}

int random_int(int low, int high) { return (int)min(high, low + (int)((uniform() + 1) / 2 * (high - low + 1))); }

_Atomic int allocations;
_Atomic int64_t allocated_bytes;
_Atomic bool allocations_fail;
void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_allocate(size_t alignment, size_t size) __asm__("__real_system_allocate");
void *counted_malloc(size_t size) __asm__("__wrap_malloc");
void *counted_allocate(size_t alignment, size_t size) __asm__("__wrap_system_allocate");

void *counted_malloc(size_t size) {
    allocations++;
    return allocations_fail ? NULL : real_malloc(size);
}

/* Fresh workspace is all NaN, so a result that depends on it shows. */
void *counted_allocate(size_t alignment, size_t size) {
    allocations++;
    allocated_bytes += (int64_t)size;
    void *memory = allocations_fail ? NULL : real_allocate(alignment, size);
    return memory ? memset(memory, 0xff, size) : NULL;
}

const char *scratch_file(const char *name, const char *contents) {
    static char paths[4][256];
    static int next;
    char *path = paths[next++ % 4];
    snprintf(path, sizeof *paths, "%s/%s", scratch, name);
    FILE *file = contents ? fopen(path, "w") : NULL;
    if (file) fputs(contents, file), fclose(file);
    return path;
}

static int saved_stderr;
static FILE *capture;
static char capture_path[256];

void capture_stderr(void) {
    capture = fopen(capture_path, "w+");
    saved_stderr = dup(STDERR_FILENO);
    dup2(fileno(capture), STDERR_FILENO);
}

const char *captured_stderr(void) {
    static char text[1 << 14];
    fflush(stderr);
    dup2(saved_stderr, STDERR_FILENO);
    close(saved_stderr);
    rewind(capture);
    text[fread(text, 1, sizeof text - 1, capture)] = 0;
    fclose(capture);
    return text;
}

void watch_verbose(void) {
    tchol_set_verbose(1);
    capture_stderr();
}

long verbose_value(const char *key) {
    tchol_set_verbose(0);
    const char *last = NULL;
    for (const char *at = captured_stderr(); (at = strstr(at, key)); at++) last = at;
    return last ? strtol(last + strlen(key), NULL, 10) : -1;
}

void assert_contains(const char *text, const char *part) {
    ck_assert_msg(strstr(text, part), "no '%s' in: %.1500s", part, text);
}

int failures_on_threads(int count, void *(*body)(void *), void *argument) {
    pthread_t threads[16];
    for (int i = 0; i < count; i++) pthread_create(&threads[i], NULL, body, argument);
    int failures = 0;
    for (int i = 0; i < count; i++) {
        void *problem;
        pthread_join(threads[i], &problem);
        failures += problem != NULL;
    }
    return failures;
}

/* Check's loop index is not passed to fixtures, so this counts along with it. */
static int next_set;

static void start_test(void) {
    tchol_reset_options();
    allocations_fail = tasks_are_delayed = pairs_on_any_cpu = false;
    random_state = 2027;
}

static void start_test_with_next_set(void) {
    start_test();
    tchol_set_kernels(usable_sets[next_set++ % usable_count]);
}

static SRunner *make_runner(void) {
    SRunner *runner = srunner_create(NULL);
    Suite *suite = NULL;
    for (int i = 0; i < test_count; i++) {
        if (i == 0 || strcmp(tests[i].suite, tests[i - 1].suite) != 0)
            srunner_add_suite(runner, suite = suite_create(tests[i].suite));
        TCase *one = tcase_create(tests[i].test->name);
        tcase_set_tags(one, tests[i].tags);
        tcase_add_checked_fixture(one, tests[i].each_kernel_set ? start_test_with_next_set : start_test, NULL);
        tcase_add_loop_test(one, tests[i].test, 0, tests[i].each_kernel_set ? usable_count : 1);
        suite_add_tcase(suite, one);
    }
    return runner;
}

/* Arguments name the kernel sets to test, all of which must run here. With none, it tests all that do. */
int main(int argc, char **argv) {
    printf("Default kernels: %s. Testing:", tchol_kernels_name(tchol_get_kernels()));
    for (tchol_kernels set = TCHOL_KERNELS_AUTO + 1; tchol_kernels_name(set); set++) {
        bool wanted = argc == 1;
        for (int i = 1; i < argc; i++) wanted |= strcmp(argv[i], tchol_kernels_name(set)) == 0;
        if (!wanted || tchol_set_kernels(set) != 0) continue;
        printf(" %d %s", usable_count, tchol_kernels_name(set));
        usable_sets[usable_count++] = set;
    }
    puts("");
    if (usable_count < argc - 1 || !(scratch = begin_run(argv[0]))) return puts("cannot run those here"), 1;
    fflush(stdout);
    snprintf(capture_path, sizeof capture_path, "%s/stderr", scratch);

    SRunner *runner = make_runner();
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, CK_MINIMAL);
    if (srunner_ntests_failed(runner)) srunner_print(runner, CK_NORMAL);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    end_run(scratch);
    return !passed;
}
