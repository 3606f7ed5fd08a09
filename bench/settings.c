#include "settings.h"

#include <getopt.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const form_names[] = {"L", "U", "rowL", "rowU", NULL};
const char *const loop_program_names[] = {"blas", "openmp", "bound", "each-core", "busy", NULL};
static const char *const precision_names[] = {"s", "d", "c", "z", NULL};

static const char HELP[] =
    "Usage: tchol-bench [OPTION]...\n"
    "Times tchol beside other LAPACK libraries, and checks every result that it times.\n"
    "A LIST is separated by commas.\n\n"
    "  -r, --routine LIST    the routines below (potrf)\n"
    "  -p, --precision LIST  s, d, c, z (d)\n"
    "  -f, --form LIST       L, U: column-major; rowL, rowU: row-major (L)\n"
    "  -n, --sizes LIST      orders, or ranges FIRST:LAST[:STEP] (8 to 2000)\n"
    "  -t, --threads LIST    a peer gets this many or one, whichever is faster (1)\n"
    "      --all-threads     do not also try the peers on one\n"
    "  -k, --count K         right-hand sides, rank, rows or batch size; n for as many as the order\n"
    "                        (1; for potrf_partial, n / 2)\n"
    "      --kd LIST         diagonals beside the main one, for the band routines (16)\n"
    "      --transposed      give trtrs and the RFP routines T or C, in place of N\n"
    "      --pad P           use a leading dimension of n + P (0)\n"
    "      --cold            flush the caches before each call\n"
    "      --pinned          pin the operands with CUDA\n"
    "  -m, --matrix FILE     use a symmetric or Hermitian Matrix Market file, plain or gzipped\n"
    "      --demo            use a Gaussian-process covariance matrix, of order 1000 unless -n says\n"
    "      --pattern NAME    use a band of half-width 100 (band), entries 0.5^|i-j| (decay),\n"
    "                        or a long-range covariance in 8 dimensions (smooth);\n"
    "                        or for B, the first columns of the identity (identity)\n"
    "      --sweep COUNT     draw that many problems from the lists, with random orders up to the largest\n"
    "                        size, leading dimensions, counts and caches; then rank the worst ratios\n"
    "      --seed SEED       of the sweep (1)\n"
    "      --model           model the speed-up over one core on each count of --threads, in double\n"
    "      --first-call      time only the first call of a new process\n"
    "      --busy COUNT      keep that many other processes spinning\n"
    "      --peer LIBRARY    a library to compare with; repeat it for more, or say none. The default is\n"
    "                        liblapacke.so.3: LAPACKE_?potrf, and else the Fortran names of its LAPACK\n"
    "      --library LIBRARY the one under test (the libtchol.so beside this program)\n"
    "      --rounds R        turns that each library gets; its best counts (3)\n"
    "      --time SECONDS    the length of a turn (0.05)\n"
    "  -o, --csv FILE        also write CSV; - writes it in place of the table\n"
    "      --loop            time whole programs, with and without a preload; see below\n"
    "      --programs LIST   those of --loop (all)\n"
    "  -h, --help\n\n"
    "With --loop, a program repeats other threaded work, dpotrf, dpotrs and dpotri. It is linked to the first\n"
    "--peer, and the preload is --library (libtchol_lapack.so). The median turn counts. The defaults are\n"
    "-n 256,500,1000 --rounds 5 --time 0.2 --peer libopenblas.so.0, and no other options apply.\n"
    "The programs:\n"
    "  blas       forms its matrix by dsyrk; it runs once for each --peer\n"
    "  openmp     forms it by an OpenMP loop of its own\n"
    "  bound      openmp, with OMP_PROC_BIND=true\n"
    "  each-core  blas, in a process for each core, with one BLAS thread each\n"
    "  busy       blas, beside a process that spins\n\n"
    "A LIBRARY is [NAME=]PATH[,VARIABLE=VALUE]..., as in\n"
    "  --peer Haswell=libopenblas.so.0,OPENBLAS_CORETYPE=Haswell\n"
    "Otherwise all run without OPENBLAS_CORETYPE and OPENBLAS_L2_SIZE.\n"
    "The exit status is 1 if the input is refused, or the library under test is wrong or out of memory.\n\n"
    "Routines:";

_Noreturn static void help(void) {
    fputs(HELP, stdout);
    for (int i = 0; routines[i]; i++) printf(" %s", routines[i]->name);
    puts("");
    exit(0);
}

static int64_t number(const char *option, const char *text, int64_t low, int64_t high) {
    char *end;
    const int64_t value = strtoimax(text, &end, 10);
    if (end == text || *end || value < low || value > high)
        fail("--%s: '%s' is not a whole number from %" PRId64 " to %" PRId64, option, text, low, high);
    return value;
}

static void append(list *l, int64_t value) {
    if (l->count == MAX_LIST) fail("a list may have %d items at most", MAX_LIST);
    l->item[l->count++] = value;
}

static void read_numbers(list *l, const char *option, char *text, int64_t low, int64_t high) {
    for (char *range; (range = strsep(&text, ","));) {
        const int64_t first = number(option, strsep(&range, ":"), low, high);
        const int64_t last = range ? number(option, strsep(&range, ":"), first, high) : first;
        const int64_t step = range ? number(option, range, 1, high) : 1;
        for (int64_t value = first; value <= last; value += step) append(l, value);
    }
}

static void read_names(list *l, const char *option, char *text, const char *const names[]) {
    for (const char *name; (name = strsep(&text, ","));) {
        int i = 0;
        while (names[i] && strcasecmp(name, names[i]) != 0) i++;
        if (!names[i]) fail("--%s: '%s' is unknown; see --help", option, name);
        append(l, i);
    }
}

static contender read_contender(char *text) {
    const size_t length = strcspn(text, "=,");
    contender c = {.library = text[length] == '=' ? text + length + 1 : text};
    const char *slash = text[length] == '=' ? NULL : memrchr(text, '/', length), *name = slash ? slash + 1 : text;
    snprintf(c.name, sizeof c.name, "%.*s", (int)(text + length - name), name);
    return c;
}

const char *beside_program(const char *name) {
    static char path[4200];
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program)) fail("cannot find this program's folder: %m");
    snprintf(path, sizeof path, "%s/%s", dirname(program), name);
    return path;
}

static void fill_defaults(settings *s, bool wants_peer) {
    list *const lists[] = {&s->routines, &s->precisions, &s->forms};
    for (int l = 0; l < 3 && s->sweep; l++) /* a sweep draws from everything that was not narrowed */
        for (int i = 0, open = !lists[l]->count; open && (l ? i < 4 : routines[i] != NULL); i++) append(lists[l], i);
    if (!s->sizes.count && s->sweep) append(&s->sizes, 8000);
    if (!s->routines.count) append(&s->routines, 0);
    if (!s->precisions.count && !s->matrix) append(&s->precisions, 1);
    if (!s->forms.count) append(&s->forms, 0);
    if (!s->threads.count) append(&s->threads, 1);
    char sizes[] = "8,16,32,64,128,256,512,1000,2000";
    if (!s->sizes.count && s->demo) append(&s->sizes, 1000);
    if (!s->sizes.count) read_numbers(&s->sizes, "sizes", sizes, 1, INT32_MAX);
    if (!s->kds.count && !s->sweep) append(&s->kds, 16);
    if (wants_peer)
        s->contenders[s->contender_count++] =
            s->loop ? (contender){"LAPACK", "libopenblas.so.0"} : (contender){"LAPACKE", "liblapacke.so.3"};
}

problem chosen_problem(const settings *s, int64_t routine, int64_t form, int64_t n) {
    problem p = {.routine = (int)routine,
                 .source = s->source,
                 .precision = 'd',
                 .uplo = form & FORM_UPPER ? 'U' : 'L',
                 .row_major = form & FORM_ROW_MAJOR,
                 .n = n,
                 .ld = n + s->pad,
                 .k = s->k ? s->k : n,
                 .transposed = s->transposed};
    if (s->k < 0) p.k = routines[routine] == &partial_routine ? (n + 1) / 2 : 1;
    if (storage_of(&p) == BANDED) p.kd = s->kds.item[0];
    return p;
}

static source read_pattern(const char *name) {
    if (strcmp(name, "band") == 0) return BAND;
    if (strcmp(name, "smooth") == 0) return SMOOTH;
    if (strcmp(name, "decay") == 0) return DECAY;
    if (strcmp(name, "identity") == 0) return IDENTITY;
    fail("--pattern: give band, decay, smooth or identity");
}

/* `given` is indexed by an option's letter. */
static void allow_only(const char *mode, const char *letters, const struct option *options, const bool *given) {
    for (const struct option *o = options; o->name; o++)
        if (given[o->val] && !strchr(letters, o->val)) fail("--%s does not go with --%s", mode, o->name);
}

static void fill_loop_defaults(settings *s, const struct option *options, const bool *given) {
    allow_only("loop", "LGnelRT", options, given);
    if (given['e'] && s->contender_count == 1) fail("--loop needs a peer, to be the program's BLAS");
    char sizes[] = "256,500,1000";
    if (!given['n']) read_numbers(&s->sizes, "sizes", sizes, 1, INT32_MAX);
    for (int i = 0; !given['G'] && loop_program_names[i]; i++) append(&s->programs, i);
    if (!given['l']) s->contenders[0].library = beside_program("libtchol_lapack.so");
    if (!given['R']) s->rounds = 5;
    if (!given['T']) s->budget = 0.2;
}

void read_settings(settings *s, int argc, char **argv) {
    static const struct option options[] = {
        {"routine", 1, NULL, 'r'},    {"precision", 1, NULL, 'p'}, {"form", 1, NULL, 'f'},
        {"sizes", 1, NULL, 'n'},      {"threads", 1, NULL, 't'},   {"count", 1, NULL, 'k'},
        {"pad", 1, NULL, 'P'},        {"cold", 0, NULL, 'C'},      {"pattern", 1, NULL, 'N'},
        {"sweep", 1, NULL, 'W'},      {"seed", 1, NULL, 'S'},      {"first-call", 0, NULL, 'F'},
        {"busy", 1, NULL, 'B'},       {"pinned", 0, NULL, 'I'},    {"all-threads", 0, NULL, 'A'},
        {"matrix", 1, NULL, 'm'},     {"demo", 0, NULL, 'D'},      {"peer", 1, NULL, 'e'},
        {"library", 1, NULL, 'l'},    {"rounds", 1, NULL, 'R'},    {"time", 1, NULL, 'T'},
        {"csv", 1, NULL, 'o'},        {"help", 0, NULL, 'h'},      {"loop", 0, NULL, 'L'},
        {"programs", 1, NULL, 'G'},   {"model", 0, NULL, 'M'},     {"kd", 1, NULL, 'K'},
        {"transposed", 0, NULL, 'X'}, {NULL, 0, NULL, 0}};
    const char *routine_names[64] = {NULL};
    for (int i = 0; routines[i]; i++) routine_names[i] = routines[i]->name;
    s->contenders[0] = (contender){"tchol", beside_program("libtchol.so")};
    s->contender_count = 1, s->k = -1, s->seed = 1, s->rounds = 3, s->budget = 0.05;
    bool wants_peer = true, given[128] = {false};
    char *end;
    for (int option; (option = getopt_long(argc, argv, "r:p:f:n:t:k:m:o:h", options, NULL)) != -1;) {
        given[option] = true;
        switch (option) {
        case 'L': s->loop = true; break;
        case 'M': s->model = true; break;
        case 'G': read_names(&s->programs, "programs", optarg, loop_program_names); break;
        case 'r': read_names(&s->routines, "routine", optarg, routine_names); break;
        case 'p': read_names(&s->precisions, "precision", optarg, precision_names); break;
        case 'f': read_names(&s->forms, "form", optarg, form_names); break;
        case 'n': read_numbers(&s->sizes, "sizes", optarg, 1, 1 << 26); break;
        case 'K': read_numbers(&s->kds, "kd", optarg, 0, 1 << 20); break;
        case 'X': s->transposed = true; break;
        case 't': read_numbers(&s->threads, "threads", optarg, 1, 4096); break;
        case 'k': s->k = strcmp(optarg, "n") == 0 ? 0 : number("count", optarg, 1, 1 << 24); break;
        case 'P': s->pad = number("pad", optarg, 0, 1 << 20); break;
        case 'R': s->rounds = (int)number("rounds", optarg, 1, MAX_ROUNDS); break;
        case 'C': s->cold = true; break;
        case 'I': s->pinned = true; break;
        case 'A': s->all_threads = true; break;
        case 'D': s->demo = true, s->source = COVARIANCE; break;
        case 'N': s->source = read_pattern(optarg); break;
        case 'W': s->sweep = number("sweep", optarg, 1, 100000); break;
        case 'S': s->seed = number("seed", optarg, 0, INT32_MAX); break;
        case 'F': s->first_call = true; break;
        case 'B': s->busy = number("busy", optarg, 0, 64); break;
        case 'm': s->matrix = optarg, s->source = FROM_FILE; break;
        case 'o': s->csv = optarg; break;
        case 'l': s->contenders[0] = read_contender(optarg); break;
        case 'e':
            if (s->contender_count == MAX_CONTENDERS) fail("--peer: at most %d", MAX_CONTENDERS - 1);
            if (strcmp(optarg, "none") != 0) s->contenders[s->contender_count++] = read_contender(optarg);
            wants_peer = false;
            break;
        case 'T':
            s->budget = strtod(optarg, &end);
            if (end == optarg || *end || !(s->budget >= 0 && s->budget <= 3600)) fail("--time: give 0 to 3600 seconds");
            break;
        case 'h': help();
        default: fail("see --help");
        }
    }
    if (optind < argc) fail("'%s' is not an option; see --help", argv[optind]);
    if (s->matrix && (s->sizes.count || s->sweep || s->demo || s->source != FROM_FILE))
        fail("--matrix goes with none of --sizes, --sweep, --demo and --pattern");
    if (s->programs.count && !s->loop) fail("--programs goes with --loop");
    if (s->model) allow_only("model", "MrfntkKXPN", options, given);
    if (s->loop) fill_loop_defaults(s, options, given);
    fill_defaults(s, wants_peer);
}
