/* Formats records, one conversion at a time. A format comes from device memory and is never passed
 * to the C library as it stands. */
#include "frontends/cuda/runtime/print.h"

#include "frontends/cuda/runtime/job.h"
#include "frontends/cuda/runtime/status.h"
#include "kernelcast_array.h"
#include "support/gather.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    pthread_mutex_t lock;
    gathering records;
    bool has_begun;
} kept = {.lock = PTHREAD_MUTEX_INITIALIZER};

void cuda_keep_record(void *unused, const char *line) {
    (void)unused;
    pthread_mutex_lock(&kept.lock);
    if (!kept.has_begun)
        gather_begin(&kept.records);
    kept.has_begun = true;
    if (kept.records.out)
        fprintf(kept.records.out, "%s\n", line);
    pthread_mutex_unlock(&kept.lock);
}

/* ---- Values ---- */

typedef union value {
    uint64_t bits;
    double real;
    void *pointer;
} value;

/* The next number of a record, or 0 past its last. */
static value next_value(char **record) {
    return (value){strtoull(*record, record, 10)};
}

typedef struct string {
    size_t most;
    char *copy;
} string;

static const char *copy_string(void *user, kernel_site *site) {
    string *s = user;
    s->copy = strndup(site->memory[0], s->most);
    return NULL;
}

/* For free(). NULL if the address is not in an allocation. */
static char *fetch_string(value address) {
    kernel_view view;
    if (!cuda_view_from(address.pointer, &view, &(cuda_reach){0}) || !view.extent[0])
        return NULL;
    string s = {(size_t)view.extent[0], NULL};
    view.read_only = true;
    if (kernel_visit("cpu", &view, 1, copy_string, &s))
        cuda_raise_fault();
    else if (!s.copy)
        cuda_raise_lack_of_memory();
    return s.copy;
}

/* ---- Conversions ---- */

enum { WIDEST = 1 << 16 };

typedef struct conversion {
    char flags[8];
    int width, precision;
    unsigned bits; /* of an integer */
    char letter;
} conversion;

static int read_count(const char **at, char **record) {
    long count = 0;
    if (**at == '*') {
        count = (int)next_value(record).bits;
        ++*at;
    } else if (**at >= '0' && **at <= '9') {
        count = strtol(*at, (char **)at, 10);
    }
    return count > WIDEST ? WIDEST : count < -WIDEST ? -WIDEST : (int)count;
}

/* From after the percent sign, and up to the letter. */
static conversion read_conversion(const char **at, char **record) {
    conversion c = {.precision = -1, .bits = 32};
    size_t flags = strspn(*at, "#0- +");
    snprintf(c.flags, sizeof c.flags, "%.*s", (int)flags, *at);
    *at += flags;
    c.width = read_count(at, record);
    if (**at == '.') {
        ++*at;
        c.precision = read_count(at, record);
    }
    for (; **at && strchr("hlzjtL", **at); ++*at)
        c.bits = **at != 'h' ? 64 : c.bits == 16 ? 8 : 16;
    c.letter = **at;
    return c;
}

static void print_value(conversion c, value v) {
    char format[32];
    bool is_integer = strchr("diouxX", c.letter);
    snprintf(format, sizeof format, "%%%s*.*%s%c", c.flags, is_integer ? "j" : "", c.letter);
    unsigned spare = 64 - c.bits;
    if (c.letter == 'd' || c.letter == 'i') {
        printf(format, c.width, c.precision, (intmax_t)(v.bits << spare) >> spare);
    } else if (is_integer) {
        printf(format, c.width, c.precision, (uintmax_t)(v.bits << spare >> spare));
    } else if (c.letter == 'c') {
        printf(format, c.width, -1, (int)(unsigned char)v.bits);
    } else if (c.letter == 'p') {
        printf(format, c.width, -1, v.pointer);
    } else if (c.letter == 's') {
        char *text = fetch_string(v);
        printf(format, c.width, c.precision, text ? text : "(null)");
        free(text);
    } else {
        printf(format, c.width, c.precision, v.real);
    }
}

/* A conversion that CUDA lacks, such as %n, is written out as it stands. */
static void print_record(char *record) {
    char *format = fetch_string(next_value(&record));
    for (const char *at = format; at && *at; at += *at != '\0') {
        const char *start = at;
        conversion c = *at == '%' ? (++at, read_conversion(&at, &record)) : (conversion){0};
        if (c.letter == '%')
            putchar('%');
        else if (c.letter && strchr("diouxXcpsaAeEfFgG", c.letter))
            print_value(c, next_value(&record));
        else
            fwrite(start, 1, (size_t)(at - start) + (*at != '\0'), stdout);
    }
    free(format);
}

/* No kernel is running, so nothing else touches the records. */
void cuda_print_records(void) {
    if (!kept.has_begun)
        return;
    kept.has_begun = false;
    char *text = gather_end(&kept.records);
    if (!text)
        cuda_raise_lack_of_memory();
    flockfile(stdout);
    for (char *rest = text, *record; (record = strsep(&rest, "\n"));)
        print_record(record);
    funlockfile(stdout);
    free(text);
}
