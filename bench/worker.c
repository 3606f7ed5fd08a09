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

_Noreturn static void become_worker(const char *library, int threads, int requests, int replies) {
    static const char *const counts[] = {"TCHOL_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS",
                                         "MKL_NUM_THREADS"};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    unsetenv("OPENBLAS_CORETYPE"); /* these two hold OpenBLAS back from its best kernels */
    unsetenv("OPENBLAS_L2_SIZE");
    char count[16], *rest = strdup(library);
    snprintf(count, sizeof count, "%d", threads);
    for (int i = 0; i < COUNT(counts); i++) setenv(counts[i], count, 1);
    const char *path = strsep(&rest, ",");
    while (rest) putenv(strsep(&rest, ","));

    replies = fcntl(replies, F_DUPFD_CLOEXEC, REPLY_FD + 1); /* out of the way of the two below */
    requests = fcntl(requests, F_DUPFD_CLOEXEC, REPLY_FD + 1);
    dup2(requests, REQUEST_FD);
    dup2(replies, REPLY_FD);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* a library that prints must not spoil the CSV */
    execl("/proc/self/exe", "tchol-bench", "--worker", path, NULL);
    _exit(1);
}

static void suspend(const worker *w) {
    kill(w->process, SIGSTOP);
    siginfo_t stopped;
    waitid(P_PID, (id_t)w->process, &stopped, WSTOPPED | WEXITED | WNOWAIT);
}

/* Of a worker that has closed its pipe. */
static bool ended_for_memory(const worker *w) {
    siginfo_t end = {0};
    waitid(P_PID, (id_t)w->process, &end, WEXITED | WNOWAIT);
    if (end.si_code == CLD_EXITED) return end.si_status == EXIT_NO_MEMORY;
    if (end.si_status == SIGKILL) fputs("tchol-bench: a worker was killed, most likely since memory ran out\n", stderr);
    return end.si_status == SIGKILL;
}

worker worker_start(const char *library, int threads, const market_matrix *file) {
    int requests[2], replies[2];
    signal(SIGPIPE, SIG_IGN);
    if (pipe2(requests, O_CLOEXEC) || pipe2(replies, O_CLOEXEC)) fail("cannot make a pipe: %m");
    worker w = {.process = fork()};
    if (w.process < 0 && errno == ENOMEM) fail_for_memory("starting a process");
    if (w.process < 0) fail("cannot start a process: %m");
    if (w.process == 0) become_worker(library, threads, requests[0], replies[1]);
    close(requests[0]);
    close(replies[1]);
    w.to = open_pipe(requests[1], "w");
    w.from = open_pipe(replies[0], "r");
    fwrite(file, sizeof *file, 1, w.to);
    if (file->count) fwrite(file->entries, sizeof *file->entries, (size_t)file->count, w.to);
    fflush(w.to);
    if (fread(&w.greeting, sizeof w.greeting, 1, w.from) != 1) fail("cannot use %s", library);
    suspend(&w);
    return w;
}

measurement worker_measure(worker *w, const request *r) {
    measurement m;
    kill(w->process, SIGCONT);
    fwrite(r, sizeof *r, 1, w->to);
    fflush(w->to);
    if (fread(&m, sizeof m, 1, w->from) != 1) return (measurement){.status = ended_for_memory(w) ? NO_MEMORY : CRASHED};
    suspend(w);
    return m;
}

void worker_stop(worker *w) {
    kill(w->process, SIGCONT);
    fclose(w->to);
    fclose(w->from);
    waitpid(w->process, NULL, 0);
}

void start_busy_neighbour(void) {
    const pid_t parent = getpid();
    if (fork() != 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (volatile int64_t turn = 0; turn % (1 << 28) || getppid() == parent;) turn++;
    _exit(0);
}
