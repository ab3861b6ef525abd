/* Threads take equal pieces from one counter. */
#include "fallback/parallel.h"

#include "fallback/pool.h"
#include "support/clock.h"

#include <string.h>

enum { PIECE_BYTES = 256 << 10 };

typedef struct loop {
    pool_job job;
    size_t count, piece;
    atomic_size_t next;
    parallel_body *body;
    void *context;
} loop;

static void take_pieces(pool_job *job, int worker) {
    (void)worker;
    loop *l = (loop *)job;
    for (size_t first; (first = atomic_fetch_add(&l->next, l->piece)) < l->count;)
        l->body(l->context, first, l->count - first < l->piece ? l->count : first + l->piece);
}

void parallel_for(size_t count, size_t element_size, parallel_body *body, void *context) {
    loop l = {{.work = take_pieces}, count, PIECE_BYTES / element_size, 0, body, context};
    if (count <= 2 * l.piece) {
        body(context, 0, count);
        return;
    }
    pool_share(&l.job);
    take_pieces(&l.job, 0);
    while (!pool_finish(&l.job, SECOND))
        continue;
}

typedef struct copying {
    char *to;
    const char *from;
} copying;

static void copy_piece(void *context, size_t first, size_t end) {
    const copying *c = context;
    memcpy(c->to + first, c->from + first, end - first);
}

void parallel_copy(void *to, const void *from, size_t size) {
    parallel_for(size, 1, copy_piece, &(copying){to, from});
}
