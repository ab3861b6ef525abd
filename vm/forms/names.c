/* Open addressing in a table that is never more than half full, and edit distance for hints. */
#include "vm/forms/names.h"

#include <string.h>
#include <sys/param.h>

enum { LONGEST_HINT = 32 };

struct forms_name {
    forms_span name;
    uint32_t value;
};

forms_span forms_span_of(const char *text) {
    return (forms_span){text, strlen(text)};
}

static bool same_span(forms_span a, forms_span b) {
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

bool forms_span_is(forms_span span, const char *text) {
    return same_span(span, forms_span_of(text));
}

/* The name's entry, or the free one where it belongs. The hash is FNV-1a. */
static struct forms_name *find(const forms_names *names, forms_span name) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < name.length; i++)
        hash = (hash ^ (unsigned char)name.text[i]) * 0x100000001b3;
    for (hash ^= hash >> 32;; hash++) {
        struct forms_name *entry = &names->entries[hash & (names->capacity - 1)];
        if (!entry->name.text || same_span(entry->name, name))
            return entry;
    }
}

static bool grow(arena *memory, forms_names *names) {
    forms_names larger = {.count = names->count, .capacity = MAX(16, 2 * names->capacity)};
    larger.entries = ARENA_NEW(memory, struct forms_name, larger.capacity);
    if (!larger.entries)
        return false;
    for (uint32_t i = 0; i < names->capacity; i++)
        if (names->entries[i].name.text)
            *find(&larger, names->entries[i].name) = names->entries[i];
    *names = larger;
    return true;
}

bool forms_names_set(arena *memory, forms_names *names, forms_span name, uint32_t value) {
    if (names->count >= names->capacity / 2 && !grow(memory, names))
        return false;
    struct forms_name *entry = find(names, name);
    names->count += !entry->name.text;
    *entry = (struct forms_name){name, value};
    return true;
}

uint32_t forms_names_get(const forms_names *names, forms_span name) {
    return names->capacity ? find(names, name)->value : 0;
}

/* Insertions, deletions, changes and swaps of neighbours count one each; case counts nothing. */
static size_t edit_distance(forms_span a, forms_span b) {
    size_t cost[LONGEST_HINT + 1][LONGEST_HINT + 1];
    for (size_t i = 0; i <= a.length; i++) {
        for (size_t j = 0; j <= b.length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool differs = (a.text[i - 1] | 0x20) != (b.text[j - 1] | 0x20);
            size_t best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + differs);
            if (i > 1 && j > 1 && a.text[i - 1] == b.text[j - 2] && a.text[i - 2] == b.text[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a.length][b.length];
}

forms_span forms_names_nearest(const forms_names *names, forms_span wrong) {
    forms_span nearest = {"", 0};
    size_t least = (wrong.length + 1) / 3 + 1;
    for (uint32_t i = 0; i < names->capacity && wrong.length <= LONGEST_HINT; i++) {
        const struct forms_name *entry = &names->entries[i];
        if (!entry->value || entry->name.length > LONGEST_HINT)
            continue;
        size_t distance = edit_distance(wrong, entry->name);
        if (distance < least) {
            least = distance;
            nearest = entry->name;
        }
    }
    return nearest;
}
