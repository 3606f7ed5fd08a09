/* Each library runs in a process of its own, which is stopped while another is timed. So no
 * library sees another's symbols, or loses a core to its spinning threads. */
#pragma once

#include "library.h"
#include "problem.h"

#include <stdio.h>
#include <sys/types.h>

typedef struct {
    problem problem;
    double budget; /* seconds to spend, though one call is always made */
    bool cold;     /* flush the caches before each call */
    bool single;   /* one call at a time, however small */
    bool pinned;   /* register the operands with CUDA */
} request;

typedef struct {
    enum { TIMED, MISSING, WRONG, CRASHED, NO_MEMORY } status;
    int info;
    double seconds; /* a call: the median of the samples */
    double error;
} measurement;

typedef struct {
    pid_t process;
    FILE *to, *from;
    greeting greeting;
} worker;

/* `library` is PATH[,VARIABLE=VALUE]... */
worker worker_start(const char *library, int threads, const market_matrix *file);
/* One that runs the program of loop.h, with no thread count forced on it. */
worker worker_start_loop(const char *library);
void worker_ask(worker *w, const request *r);
measurement worker_answer(worker *w);
void worker_stop(worker *w);

/* A process that only spins, until this one ends. */
pid_t start_busy_neighbour(void);
void stop_busy_neighbour(pid_t neighbour);

/* The other side: main() of `tchol-bench --worker PATH`. */
int worker_serve(const char *path);

enum { REQUEST_FD = 3, REPLY_FD = 4 };
enum { EXIT_NO_MEMORY = 12 };

/* fdopen that cannot fail. */
FILE *open_pipe(int descriptor, const char *mode);
