/* The parts of the interface that have no precision. */
#include "api/call.h"

#include "gpu/session.h"
#include "team/team.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *tchol_version(void) { return TCHOL_VERSION; }

void tchol_release(void) {
    session_close();
    team_release();
    workspace_free_kept();
}

const char *tchol_gpu_name(void) {
    static char name[sizeof((device_facts *)NULL)->name];
    session *s = session_acquire(&(bool){false});
    if (s && strcmp(name, s->facts.name) != 0) memcpy(name, s->facts.name, sizeof name);
    return s && !session_release(s) ? name : NULL;
}

const char *tchol_strerror(int result) {
    static const char *const bad_argument[] = {
        "argument 1 is invalid", "argument 2 is invalid",  "argument 3 is invalid",  "argument 4 is invalid",
        "argument 5 is invalid", "argument 6 is invalid",  "argument 7 is invalid",  "argument 8 is invalid",
        "argument 9 is invalid", "argument 10 is invalid", "argument 11 is invalid", "argument 12 is invalid"};
    if (result == 0) return "success";
    if (result > 0) return "the matrix is not positive definite";
    if (result == TCHOL_ERR_MEMORY) return "not enough memory for the workspace";
    if (result == TCHOL_ERR_DEVICE) return "the GPU is missing or failed";
    if (result == TCHOL_ERR_LAPACK) return "OpenBLAS cannot be loaded";
    if (result == TCHOL_ERR_MPI) return "an MPI call failed";
    if (result >= -(int)(sizeof bad_argument / sizeof *bad_argument)) return bad_argument[-result - 1];
    return "unknown result";
}

void call_report(const call *c, const char *routine, int64_t n, int result) {
    const int64_t elapsed = nanoseconds() - c->started;
    char line[512]; /* fprintf to stderr would put 8 KiB on the stack */
    char fallback[96] = "", cheap[24] = "";
    if (c->products > 0)
        snprintf(cheap, sizeof cheap, " cheap=%d%%",
                 (int)(100 * (double)c->cheap_products / (double)c->products + 0.5));
    if (c->gpu == GPU_LOST)
        snprintf(fallback, sizeof fallback, " fallback=%s at=%" PRId64, c->fallback, c->fallback_at);
    snprintf(line, sizeof line,
             "tchol: %s n=%" PRId64 " kernels=%s tile=%" PRId64 " threads=%d time=%" PRId64 ".%09" PRId64
             "s info=%d%s%s%s\n",
             routine, n, tchol_kernels_name(c->kernels), c->tile, c->threads, elapsed / 1000000000,
             elapsed % 1000000000, result, c->details, cheap, fallback);
    fputs(line, stderr);
}
