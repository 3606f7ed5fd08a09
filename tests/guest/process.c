/* Steps that change the process. */
#include "guest.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns true in the child, and in the parent once the child has succeeded. */
static bool is_child(void) {
    const pid_t child = fork();
    require(child >= 0, "cannot fork");
    if (child == 0) return true;
    int status = -1;
    waitpid(child, &status, 0);
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SKIPPED) exit(EXIT_SKIPPED);
    require(status == 0, "the child ended with status %#x", status);
    return false;
}

/* The child does the remaining steps. With `fork=both`, the parent then does them too. */
void step_fork(const char *both) {
    if (!is_child() && !both) exit(0);
}

/* As a program does to start another. */
void step_spawn(const char *unused) {
    (void)unused;
    if (is_child()) _exit(0);
}

static _Atomic bool forking;

static void *keep_factoring(void *unused) {
    while (forking) step_factor(NULL);
    return unused;
}

/* Forks while another thread is most likely inside a call, and factors in each child. */
void step_fork_during_calls(const char *unused) {
    pthread_t other;
    forking = true;
    require(pthread_create(&other, NULL, keep_factoring, NULL) == 0, "cannot start a thread");
    for (int i = 0; i < 20; i++)
        if (is_child()) {
            step_factor(unused);
            _exit(0);
        }
    forking = false;
    pthread_join(other, NULL);
}

void step_end_main_thread(const char *unused) {
    (void)unused;
    pthread_exit(NULL);
}

void step_setenv(const char *assignment) { putenv((char *)assignment); }

void step_pin(const char *unused) {
    (void)unused;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    require(sched_setaffinity(0, sizeof one, &one) == 0, "cannot pin");
}

static void set_limit(int resource, rlim_t value) {
    require(setrlimit(resource, &(struct rlimit){value, value}) == 0, "cannot set a limit");
}

/* Factors with that many MiB of address space to spare. */
void step_factor_within(const char *mebibytes) {
    double *a = new_matrix();
    char pages[64] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    require(file && fgets(pages, sizeof pages, file) && fclose(file) == 0, "cannot read the size of the process");
    set_limit(RLIMIT_AS, strtoul(pages, NULL, 10) * (rlim_t)getpagesize() + (strtoul(mebibytes, NULL, 10) << 20));
    factor_in(a);
    free(a);
}

static void *do_nothing(void *unused) { return unused; }

void step_forbid_threads(const char *unused) {
    (void)unused;
    enum { NOBODY = 65534 }; /* the limit does not bind root */
    set_limit(RLIMIT_NPROC, 1);
    if (getuid() == 0 && setuid(NOBODY) != 0) perror("setuid");
    pthread_t thread;
    if (pthread_create(&thread, NULL, do_nothing, NULL) != 0) return;
    fputs("RLIMIT_NPROC does not hold here\n", stderr);
    exit(EXIT_SKIPPED);
}
