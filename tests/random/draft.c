/* Turns drafts into text, and cuts them down. */
#include "tests/random/draft.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WRAP_COLUMN = 80, WRAP_INDENT = 8 };

void *draft_need(void *allocated) {
    if (!allocated) {
        perror("random-kernels");
        exit(EXIT_FAILURE);
    }
    return allocated;
}

typedef struct page {
    FILE *out;
    int column, indent;
} page;

static void put_wrapped(page *text, char letter) {
    if (letter == DRAFT_SPACE && text->column > WRAP_COLUMN) {
        text->column = fprintf(text->out, "\n%*s", text->indent + WRAP_INDENT, "");
        return;
    }
    if (letter == DRAFT_SPACE)
        letter = ' ';
    if (letter == ' ' && text->column == text->indent)
        text->indent++;
    fputc(letter, text->out);
    text->column++;
    if (letter == '\n')
        text->column = text->indent = 0;
}

char *draft_render(const char *draft, const bool *cut) {
    char *rendered;
    size_t size;
    page text = {.out = draft_need(open_memstream(&rendered, &size))};
    int part = 0, depth = 0, hidden_at = 0; /* the depth at which text is being left out, or 0 */
    for (; *draft; draft++) {
        if (*draft == DRAFT_OPEN) {
            depth++;
            if (!hidden_at && cut && cut[part])
                hidden_at = depth;
            part++;
        } else if (*draft == DRAFT_OR) {
            if (!hidden_at || hidden_at == depth)
                hidden_at = hidden_at ? 0 : depth;
        } else if (*draft == DRAFT_CLOSE) {
            if (hidden_at == depth--)
                hidden_at = 0;
        } else if (!hidden_at) {
            put_wrapped(&text, *draft);
        }
    }
    fclose(text.out);
    return draft_need(rendered);
}

char *draft_reduce(const char *draft, bool (*fails)(const char *text, void *user), void *user) {
    size_t parts = 0;
    for (const char *at = draft; *at; at++)
        parts += *at == DRAFT_OPEN;
    bool *cut = draft_need(calloc(parts + 1, sizeof *cut));
    char *best = draft_render(draft, cut);
    for (bool shrunk = true; shrunk;) {
        shrunk = false;
        for (size_t part = 0; part < parts; part++) {
            if (cut[part])
                continue;
            cut[part] = true;
            char *candidate = draft_render(draft, cut);
            cut[part] = strcmp(candidate, best) != 0 && fails(candidate, user);
            shrunk |= cut[part];
            free(cut[part] ? best : candidate);
            if (cut[part])
                best = candidate;
        }
    }
    free(cut);
    return best;
}
