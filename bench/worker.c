/* Starting workers and talking to them. */
#include "worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

FILE *open_pipe(int descriptor, const char *mode) {
    FILE *stream = fdopen(descriptor, mode);
    if (!stream && errno == ENOMEM) fail_for_memory("opening a pipe");
    if (!stream) fail("a worker is for internal use");
    return stream;
}

/* With 0 threads, the libraries choose. */
_Noreturn static void become_worker(const char *role, const char *library, int threads, int requests, int replies) {
    static const char *const counts[] = {"TCHOL_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS",
                                         "MKL_NUM_THREADS"};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    unsetenv("OPENBLAS_CORETYPE"); /* these two hold OpenBLAS back from its best kernels */
    unsetenv("OPENBLAS_L2_SIZE");
    char count[16], *rest = resize(NULL, (int64_t)strlen(library) + 1);
    memcpy(rest, library, strlen(library) + 1);
    snprintf(count, sizeof count, "%d", threads);
    for (int i = 0; threads && i < COUNT(counts); i++) setenv(counts[i], count, 1);
    const char *path = strsep(&rest, ",");
    while (rest) putenv(strsep(&rest, ",")); /* a name alone is removed */

    replies = fcntl(replies, F_DUPFD_CLOEXEC, REPLY_FD + 1); /* out of the way of the two below */
    requests = fcntl(requests, F_DUPFD_CLOEXEC, REPLY_FD + 1);
    dup2(requests, REQUEST_FD);
    dup2(replies, REPLY_FD);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* a library that prints must not spoil the CSV */
    execl("/proc/self/exe", "tchol-bench", role, path, NULL);
    _exit(1);
}

static void suspend(const worker *w) {
    kill(w->process, SIGSTOP);
    siginfo_t stopped;
    waitid(P_PID, (id_t)w->process, &stopped, WSTOPPED | WEXITED | WNOWAIT);
}

/* Of a worker that has closed its pipe. */
static siginfo_t ending(const worker *w) {
    siginfo_t end = {0};
    waitid(P_PID, (id_t)w->process, &end, WEXITED | WNOWAIT);
    return end;
}

static measurement failure(const worker *w) {
    const siginfo_t end = ending(w);
    if (end.si_code == CLD_EXITED)
        return (measurement){.status = end.si_status == EXIT_NO_MEMORY ? NO_MEMORY : CRASHED};
    if (end.si_status != SIGKILL) return (measurement){.status = CRASHED};
    fputs("tchol-bench: a worker was killed, most likely since memory ran out\n", stderr);
    return (measurement){.status = NO_MEMORY};
}

static worker launch(const char *role, const char *library, int threads) {
    int requests[2], replies[2];
    signal(SIGPIPE, SIG_IGN);
    if (pipe2(requests, O_CLOEXEC) || pipe2(replies, O_CLOEXEC)) fail("cannot make a pipe: %m");
    worker w = {.process = fork()};
    if (w.process < 0 && errno == ENOMEM) fail_for_memory("starting a process");
    if (w.process < 0) fail("cannot start a process: %m");
    if (w.process == 0) become_worker(role, library, threads, requests[0], replies[1]);
    close(requests[0]);
    close(replies[1]);
    w.to = open_pipe(requests[1], "w");
    w.from = open_pipe(replies[0], "r");
    return w;
}

static void await_greeting(worker *w, const char *library) {
    if (fread(&w->greeting, sizeof w->greeting, 1, w->from) != 1) {
        const int length = (int)strcspn(library, ",");
        /* OpenBLAS raises a signal if its threads' stacks do not fit. */
        if (ending(w).si_code != CLD_EXITED && has_memory_limit())
            fail_for_memory("most likely, starting %.*s", length, library);
        fail("cannot use %.*s", length, library);
    }
    suspend(w);
}

worker worker_start(const char *library, int threads, const market_matrix *file) {
    worker w = launch("--worker", library, threads);
    fwrite(file, sizeof *file, 1, w.to);
    if (file->count) fwrite(file->entries, sizeof *file->entries, (size_t)file->count, w.to);
    fflush(w.to);
    await_greeting(&w, library);
    return w;
}

worker worker_start_loop(const char *library) {
    worker w = launch("--loop-worker", library, 0);
    await_greeting(&w, library);
    return w;
}

void worker_ask(worker *w, const request *r) {
    kill(w->process, SIGCONT);
    fwrite(r, sizeof *r, 1, w->to);
    fflush(w->to);
}

measurement worker_answer(worker *w) {
    measurement m;
    if (fread(&m, sizeof m, 1, w->from) != 1) return failure(w);
    suspend(w);
    return m;
}

void worker_stop(worker *w) {
    kill(w->process, SIGCONT);
    fclose(w->to);
    fclose(w->from);
    waitpid(w->process, NULL, 0);
}

pid_t start_busy_neighbour(void) {
    const pid_t parent = getpid(), child = fork();
    if (child < 0) fail("cannot start a process: %m");
    if (child > 0) return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (volatile int64_t turn = 0; turn % (1 << 28) || getppid() == parent;) turn++;
    _exit(0);
}

void stop_busy_neighbour(pid_t neighbour) {
    kill(neighbour, SIGKILL);
    waitpid(neighbour, NULL, 0);
}
