/* `<< <` means nothing else in C++, except after `operator`. So it does no harm to mend a file, or
 * a part of one, that the preprocessor would have left out. */
#include "frontends/cuda/cc/chevrons.h"

#include "frontends/cuda/cc/process.h"

#include <ctype.h>

static const char spaces[] = " \t\r\n";

static char *after(char *text, const char *end) {
    char *found = strstr(text, end);
    return found ? found + strlen(end) : text + strlen(text);
}

static char *after_literal(char *at) {
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

/* A number may have apostrophes in it, and a word that ends in R may open a raw string. */
static char *after_word(char *at) {
    bool is_number = isdigit((unsigned char)*at);
    while (is_in_word(*at) || (is_number && *at == '\''))
        at++;
    if (at[-1] != 'R' || *at != '"')
        return at;
    return after(at, cc_format(")%.*s\"", (int)strcspn(at + 1, "("), at + 1));
}

/* Passes a comment, a literal, a word, or else one character. */
static char *after_token(char *at) {
    return cc_starts(at, "//")         ? after(at, "\n")
           : cc_starts(at, "/*")       ? after(at + 2, "*/")
           : *at == '"' || *at == '\'' ? after_literal(at)
           : is_in_word(*at)           ? after_word(at)
                                       : at + 1;
}

/* Where the third of three equal signs is, if they start here and only it may stand apart. */
static char *third_sign(char *at, char sign) {
    char *third = at[0] == sign && at[1] == sign ? at + 2 + strspn(at + 2, spaces) : NULL;
    return third && *third == sign ? third : NULL;
}

/* Moves the spaces behind the third sign, and gives whether there were any. */
static bool join(char *at, char *third) {
    memmove(at + 3, at + 2, (size_t)(third - at - 2));
    at[2] = *at;
    return third > at + 2;
}

/* Adds the names of the headers that the text includes, and gives whether it was changed. */
static bool mend_text(char *at, cc_words *headers) {
    bool changed = false, in_launch = false;
    for (const char *last = ""; *at; at = after_token(at)) {
        char *opening = third_sign(at, '<'), *closing = third_sign(at, '>');
        if (opening && !cc_starts(last, "operator")) {
            changed |= join(at, opening);
            in_launch = true;
        } else if (closing && in_launch) {
            changed |= join(at, closing);
            in_launch = false;
        } else if (*at == '"' && cc_starts(last, "include")) {
            CC_ADD(headers, cc_format("%.*s", (int)strcspn(at + 1, "\"\n"), at + 1));
        }
        last = strchr(spaces, *at) ? last : at;
    }
    return changed;
}

/* Gives NULL for a header that is the system's, or is missing. */
static const char *find_header(const cc_options *options, const char *from, const char *name) {
    const cc_words *flags = &options->preprocessor;
    const char *path = *name == '/' ? name : cc_format("%s/%s", cc_folder(from), name);
    for (uint32_t i = 1; i < flags->count && !cc_is_file(path); i++)
        if (cc_equal(flags->at[i - 1], "-I"))
            path = cc_format("%s/%s", flags->at[i], name);
    return cc_is_file(path) ? path : NULL;
}

static void add_file(cc_words *files, const char *path) {
    const char *real = path ? cc_resolve(path) : NULL;
    if (real && !cc_contains(files, real))
        CC_ADD(files, real);
}

void chevrons_mend(cc_words *command, const cc_options *options, const char *source) {
    cc_words files = {0};
    add_file(&files, source);
    for (uint32_t i = 0; i < files.count; i++) {
        cc_bytes file = cc_read(files.at[i]);
        char *text = cc_allocated(arena_string(&cc_memory, file.at, file.size));
        cc_words headers = {0};
        if (mend_text(text, &headers)) {
            const char *copy = process_scratch("mended");
            cc_write(copy, (cc_bytes){text, file.size});
            CC_ADD(command, "-Xclang", "-remap-file", "-Xclang",
                   cc_format("%s;%s", files.at[i], copy));
        }
        for (uint32_t h = 0; h < headers.count; h++)
            add_file(&files, find_header(options, files.at[i], headers.at[h]));
    }
}
