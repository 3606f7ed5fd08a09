#include "report.h"

#include "machine.h"

#include <inttypes.h>
#include <string.h>

const char *const status_names[] = {"ok", "missing", "WRONG", "CRASHED", "NO MEMORY"};

static const char *form_name(const problem *p) {
    return form_names[(p->uplo == 'U' ? FORM_UPPER : 0) | (p->row_major ? FORM_ROW_MAJOR : 0)];
}

static bool is_transposed(const problem *p) {
    return p->transposed && (storage_of(p) == RFP || routines[p->routine] == &trtrs_routine);
}

static double gflops(const outcome *o, int contender) {
    return problem_flops(&o->request.problem) / o->of[contender].seconds * 1e-9;
}

static double peak_of(const report *r, const outcome *o) {
    return r->peak * o->threads * (is_single(o->request.problem.precision) ? 2 : 1);
}

double speedup(const settings *s, const outcome *o) {
    double best = 0;
    for (int i = 1; i < s->contender_count; i++)
        if (o->of[i].status == TIMED && (best == 0 || o->of[i].seconds < best)) best = o->of[i].seconds;
    return o->of[0].status == TIMED ? best / o->of[0].seconds : 0;
}

/* Quoted, and kept from being a spreadsheet formula. */
static void put_text(FILE *csv, const char *text) {
    fputs(*text && strchr("=+-@\t\r", *text) ? "\"'" : "\"", csv);
    for (; *text; text++) {
        if (*text == '"') fputc('"', csv);
        fputc(*text, csv);
    }
    fputs("\",", csv);
}

static void put_csv(const report *r, const outcome *o) {
    const problem *p = &o->request.problem;
    for (int i = 0; i < r->settings->contender_count; i++) {
        const measurement *m = &o->of[i];
        if (m->status == MISSING) continue;
        fprintf(r->csv, "%s,%c,%s,%" PRId64 ",%" PRId64 ",%" PRId64 ",%d,%s,", routines[p->routine]->name, p->precision,
                form_name(p), p->n, p->k, p->ld, o->threads, o->request.cold ? "cold" : "warm");
        put_text(r->csv, r->settings->contenders[i].name);
        put_text(r->csv, r->greetings[i]->kernel);
        put_text(r->csv, cpu_name());
        fprintf(r->csv, "%s,%d,%.2e,", status_names[m->status], m->info, m->error);
        if (m->status == TIMED)
            fprintf(r->csv, "%.4e,%.4g,%.4g,", m->seconds, gflops(o, i), peak_of(r, o));
        else
            fputs(",,,", r->csv);
        if (i == 0 && speedup(r->settings, o) > 0) fprintf(r->csv, "%.3f", speedup(r->settings, o));
        fprintf(r->csv, ",%" PRId64 ",%d\n", p->kd, is_transposed(p));
    }
    fflush(r->csv);
}

static void put_time(FILE *text, double time) {
    static const char *const units[] = {"s ", "ms", "us", "ns"};
    int unit = 0;
    for (; time < 1 && unit < 3; unit++) time *= 1000;
    fprintf(text, " %7.*f %s", time < 10 ? 3 : time < 100 ? 2 : 1, time, units[unit]);
}

static void put_row(const report *r, const outcome *o) {
    const problem *p = &o->request.problem;
    char form[8], kd[24] = "-";
    snprintf(form, sizeof form, "%s%s", form_name(p), is_transposed(p) ? "'" : "");
    if (storage_of(p) == BANDED) snprintf(kd, sizeof kd, "%" PRId64, p->kd);
    fprintf(r->text, "%c%-13s %-5s %8" PRId64 " %5s %5" PRId64 " %6" PRId64 " %3d%c", p->precision,
            routines[p->routine]->name, form, p->n, kd, p->k, storage_of(p) == BANDED ? band_ld(p) : p->ld, o->threads,
            o->request.cold ? '*' : ' ');
    if (o->of[0].status == TIMED) {
        put_time(r->text, o->of[0].seconds);
        fprintf(r->text, " %4.0f%%", 100 * gflops(o, 0) / peak_of(r, o));
    } else {
        fprintf(r->text, "%17s", "");
    }
    for (int i = 0; i < r->settings->contender_count; i++) {
        if (o->of[i].status == TIMED)
            fprintf(r->text, " %9.2f", gflops(o, i));
        else
            fprintf(r->text, " %9s", o->of[i].status == MISSING ? "-" : status_names[o->of[i].status]);
    }
    if (speedup(r->settings, o) > 0) fprintf(r->text, " %7.2f", speedup(r->settings, o));
    fputc('\n', r->text);
}

static void put_details(const report *r, const outcome *o) {
    const problem *p = &o->request.problem;
    fprintf(r->text, "\n%c%s of %s, n = %" PRId64 ", form %s, up to %d thread%s\n", p->precision,
            routines[p->routine]->name,
            r->settings->demo ? "a Gaussian-process covariance matrix" : r->settings->matrix, p->n, form_name(p),
            o->threads, o->threads > 1 ? "s" : "");
    for (int i = 0; i < r->settings->contender_count; i++) {
        const measurement *m = &o->of[i];
        fprintf(r->text, "  %-10s", r->settings->contenders[i].name);
        if (m->status == TIMED) put_time(r->text, m->seconds);
        if (m->status == TIMED && m->info == 0) fprintf(r->text, " %8.1f GFLOP/s", gflops(o, i));
        if (m->status == TIMED || m->status == WRONG) fprintf(r->text, "   info %d   residual %.1e", m->info, m->error);
        fprintf(r->text, "   %s\n", m->status == TIMED && m->info ? "not positive definite" : status_names[m->status]);
    }
    if (speedup(r->settings, o) > 0 && o->of[0].info == 0)
        fprintf(r->text, "%s is %.2f times as fast.\n", r->settings->contenders[0].name, speedup(r->settings, o));
}

static bool is_one_matrix(const settings *s) { return s->demo || s->matrix; }

static void put_heading(const report *r) {
    const settings *s = r->settings;
    fprintf(r->text, "CPU: %s; FMA peak %.1f GFLOP/s a core in double\n", cpu_name(), r->peak);
    for (int i = 0; i < s->contender_count; i++)
        fprintf(r->text, "%s: %s\n", s->contenders[i].name, r->greetings[i]->kernel);
    if (is_one_matrix(s)) return;
    fprintf(r->text,
            "\nGFLOP/s; the ratio is to the fastest peer; * marks a cold cache, and ' --transposed.\n"
            "%-14s form         n    kd     k    lda thr    "
            "    time  peak",
            "routine");
    for (int i = 0; i < s->contender_count; i++) fprintf(r->text, " %9.9s", s->contenders[i].name);
    fputs(s->contender_count > 1 ? "   ratio\n" : "\n", r->text);
}

report report_open(const settings *s) {
    report r = {.settings = s, .text = stdout};
    if (s->csv && strcmp(s->csv, "-") == 0)
        r.csv = stdout, r.text = NULL;
    else if (s->csv && !(r.csv = fopen(s->csv, "we")))
        fail("%s: %m", s->csv);
    if (r.csv)
        fputs("routine,precision,form,n,k,lda,threads,cache,library,kernel,cpu,status,info,residual,seconds,gflops,"
              "peak,ratio,kd,transposed\n",
              r.csv);
    r.peak = fma_peak();
    return r;
}

static void rank(report *r, const outcome *o) {
    const double ratio = speedup(r->settings, o);
    if (ratio == 0) return;
    int place = (int)min(r->ranked++, COUNT(r->worst));
    r->below_one += ratio < 1;
    for (; place > 0 && ratio < speedup(r->settings, &r->worst[place - 1]); place--)
        if (place < COUNT(r->worst)) r->worst[place] = r->worst[place - 1];
    if (place < COUNT(r->worst)) r->worst[place] = *o;
}

void report_add(report *r, const outcome *o) {
    rank(r, o);
    if (r->csv) put_csv(r, o);
    if (!r->text) return;
    if (!r->started) put_heading(r);
    r->started = true;
    (is_one_matrix(r->settings) ? put_details : put_row)(r, o);
    fflush(r->text);
}

void report_close(report *r) {
    if (r->settings->sweep && r->text) {
        fprintf(r->text, "\nOf %d with a peer, %d are below 1. The worst:\n", r->ranked, r->below_one);
        for (int i = 0; i < min(r->ranked, COUNT(r->worst)); i++) put_row(r, &r->worst[i]);
    }
    if (r->csv && (ferror(r->csv) || fclose(r->csv) != 0)) fail("%s: cannot write it", r->settings->csv);
}
