/* Writes docs/opcodes.md from the opcode table with --write, and otherwise checks that it is so. */
#include "kernelcast_opcodes.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PAGE FOLDER "/../../docs/opcodes.md"

enum { PAGE_BYTES = 1 << 17 };

static const struct row {
    int code;
    const char *name, *operand, *effect, *domain, *kind, *meaning;
} rows[] = {
#define ROW(name, code, text, operand, effect, domain, kind, meaning) \
    {code, text, #operand, effect, #domain, #kind, meaning},
    KERNEL_OPCODES(ROW)};

static const char introduction[] =
    "# Opcodes\n\n"
    "<!-- Generated from include/kernelcast_opcodes.h by `ninja -C build update-opcodes`. -->\n\n"
    "The stack column gives what is popped and what is pushed, with the top last; the meanings "
    "call\n"
    "the popped values a, b and c. `T` is one type throughout an instruction, and `U` is the type\n"
    "of its operand. [bytecode.md](bytecode.md) describes the text around the instructions,\n"
    "[cooperation.md](cooperation.md) each `ORDERING`, `OPERATOR` and `COUNT`, and\n"
    "[tile-bytecode.md](tile-bytecode.md) each `SHAPE`, `ORDER`, `FOLD` and `PRECISION`.\n";

static const char *const sections[][2] = {
    {"CONTROL", "Control flow"},
    {"MOVE", "Values and variables"},
    {"ID", "Ids, which differ between work-items"},
    {"QUERY", "Queries, which are the same for all work-items"},
    {"ARRAY", "Arrays"},
    {"EFFECT", "Effects"},
    {"ATOMIC", "Atomics"},
    {"GROUP", "What the active items of a group do together"},
    {"TILE", "Tiles"},
    {"PURE", "Exact arithmetic"},
    {"LIBRARY", "Operations that are themselves written in bytecode"},
    {"MATH", "Maths functions, within an ulp bound"},
};

static const char *const words[][2] = {
    {"NONE", ""},         {"BITS", "integer, bool"},
    {"ANY", "any"},       {"SCALAR", "scalar"},
    {"NUMBER", "number"}, {"INTEGER", "integer"},
    {"FLOAT", "float"},   {"A", "array"},
    {"b", "bool"},        {"i", "i64"},
    {"f", "f32"},         {"h", "u16"},
    {"u", "u32"},         {":", "→"},
    {"*", "varies"},      {"w", "u64"},
};

static const char *spell(const char *key) {
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strcmp(words[i][0], key) == 0)
            return words[i][1];
    return key;
}

static void write_row(FILE *out, const struct row *row) {
    const char *operand = spell(row->operand);
    fprintf(out, "| `%s%s%s` | %02x |", row->name, *operand ? " " : "", operand, row->code);
    for (const char *c = row->effect; *c && strcmp(row->effect, ":") != 0; c++)
        fprintf(out, " %s", spell((char[]){*c, '\0'}));
    fprintf(out, " | %s | %s |\n", spell(row->domain), row->meaning);
}

/* Gives whether every row of the table has a section. */
static bool write_page(FILE *out) {
    size_t written = 0;
    fputs(introduction, out);
    for (size_t s = 0; s < sizeof sections / sizeof *sections; s++) {
        fprintf(out, "\n## %s\n\n", sections[s][1]);
        fputs("| Instruction | Code | Stack | T | Meaning |\n|---|---|---|---|---|\n", out);
        for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
            if (strcmp(rows[i].kind, sections[s][0]) == 0) {
                write_row(out, &rows[i]);
                written++;
            }
        }
    }
    return written == sizeof rows / sizeof *rows;
}

static bool file_holds(FILE *file, const char *text) {
    static char held[PAGE_BYTES];
    return fread(held, 1, sizeof held - 1, file) == strlen(text) && strcmp(held, text) == 0;
}

int main(int argc, char **argv) {
    static char page[PAGE_BYTES];
    FILE *out = fmemopen(page, sizeof page, "w");
    if (!out || !write_page(out) || fclose(out) != 0) {
        fputs("a kind of opcode needs a section in " __FILE__ "\n", stderr);
        return EXIT_FAILURE;
    }
    bool writing = argc == 2 && strcmp(argv[1], "--write") == 0;
    FILE *file = fopen(PAGE, writing ? "w" : "r");
    if (!file) {
        perror(PAGE);
        return EXIT_FAILURE;
    }
    bool current = writing ? fputs(page, file) >= 0 : file_holds(file, page);
    if (fclose(file) == 0 && current)
        return EXIT_SUCCESS;
    fputs("docs/opcodes.md is stale; regenerate it with `ninja -C build update-opcodes`\n", stderr);
    return EXIT_FAILURE;
}
