/* Cuts text into tokens, and explains the characters that cannot be part of one. */
#include "vm/forms/lexer.h"

#include "support/vector.h"

#include <stdlib.h>
#include <string.h>

/* What word processors and web pages put in place of ASCII. Other characters may be in names. */
static const struct look_alike {
    uint32_t first, last;
    const char *what, *advice;
} look_alikes[] = {
    {0x00a0, 0x00a0, "a no-break space", "use a plain space"},
    {0x00ad, 0x00ad, "an invisible hyphen", "delete it"},
    {0x2000, 0x200a, "a typographic space", "use a plain space"},
    {0x200b, 0x200f, "an invisible character", "delete it"},
    {0x2010, 0x2015, "a typographic dash", "use the ASCII '-'"},
    {0x2018, 0x201f, "a typographic quote", "use the ASCII '\"'"},
    {0x2028, 0x202e, "an invisible character", "delete it"},
    {0x202f, 0x202f, "a no-break space", "use a plain space"},
    {0x2060, 0x206f, "an invisible character", "delete it"},
    {0x2192, 0x2192, "an arrow", "use '->'"},
    {0x2212, 0x2212, "a Unicode minus sign", "use the ASCII '-'"},
    {0x3000, 0x3000, "a full-width space", "use a plain space"},
    {0xfeff, 0xfeff, "a byte-order mark within the text", "delete it"},
    {0xff01, 0xff5e, "a full-width character", "use its ASCII form"},
};

static const struct look_alike *find_look_alike(uint32_t code) {
    for (size_t i = 0; i < COUNT_OF(look_alikes); i++)
        if (code >= look_alikes[i].first && code <= look_alikes[i].last)
            return &look_alikes[i];
    return NULL;
}

static bool reject_character(const forms_lexer *lexer, const char *at) {
    forms_character character = forms_decode(at);
    const struct look_alike *known = find_look_alike(character.code);
    if (!character.valid)
        return forms_fail(&lexer->source, at,
                          "the byte 0x%02x is not UTF-8; a module is UTF-8 text or a .kcb file",
                          character.code);
    if (known)
        return forms_fail(&lexer->source, at, "U+%04X is %s; %s", character.code, known->what,
                          known->advice);
    if (character.width < 0)
        return forms_fail(&lexer->source, at, "unexpected control character U+%04X",
                          character.code);
    return forms_fail(&lexer->source, at, "unexpected character '%c'%s", *at,
                      strchr(";/", *at) ? "; comments start with '#'"
                      : *at == '\''     ? "; strings are in double quotes"
                                        : "");
}

/* The instruction to use, if an arithmetic sign stands alone at `c`; or else NULL. */
static const char *instruction_for_sign(const char *c) {
    if (!strchr(" \t\n#", c[1]))
        return NULL;
    switch (*c) {
    case '+': return "'add'";
    case '-': return "'sub'";
    case '*': return "'mul'";
    case '/': return "'div'";
    case '%': return FORMS_REMAINDERS;
    default: return NULL;
    }
}

/* The bytes of the character at `c` if it can be part of a word, or else 0. */
static int word_bytes(const char *c) {
    forms_character character = forms_decode(c);
    if (character.code >= 0x80)
        return character.valid && !find_look_alike(character.code) ? character.bytes : 0;
    return ((*c | 0x20) >= 'a' && (*c | 0x20) <= 'z') || (*c >= '0' && *c <= '9') || *c == '_' ||
           *c == '.' || *c == '+' || (*c == '-' && c[1] != '>');
}

static const char *skip_word(const char *c) {
    for (int bytes; (bytes = word_bytes(c));)
        c += bytes;
    return c;
}

bool forms_is_word(const char *name) {
    return !*skip_word(name);
}

static bool read_escape(const forms_lexer *lexer, const char **at, char *byte) {
    static const char letters[] = "\"\\nt", meanings[] = "\"\\\n\t";
    const char *c = *at, *letter = strchr(letters, c[1]);
    if (letter) {
        *byte = meanings[letter - letters];
        *at += 2;
        return true;
    }
    char digits[3] = "";
    memcpy(digits, c + 2, strnlen(c + 2, 2));
    if (c[1] != 'x' || strspn(digits, "0123456789abcdefABCDEF") != 2)
        return forms_fail(&lexer->source, c,
                          "unknown escape; the escapes are \\\", \\\\, \\n, \\t and \\xHH");
    *byte = (char)strtol(digits, NULL, 16);
    *at += 4;
    return *byte || forms_fail(&lexer->source, c, "a string cannot hold a zero byte");
}

/* Reads the string that opens at `quote` into the token's value. Gives its end, or NULL. */
static const char *read_string(forms_lexer *lexer, const char *quote) {
    const char *close = quote + 1, *curly = NULL;
    for (; *close && *close != '"' && *close != '\n'; close += forms_decode(close).bytes) {
        if (!forms_decode(close).valid) {
            reject_character(lexer, close);
            return NULL;
        }
        if (forms_decode(close).code == 0x201d)
            curly = close;
        close += close[0] == '\\' && (close[1] == '"' || close[1] == '\\');
    }
    if (*close != '"') {
        if (curly)
            reject_character(lexer, curly);
        else
            forms_fail(&lexer->source, quote, "the string has no closing '\"' on its line");
        return NULL;
    }
    char *value = ARENA_NEW(lexer->memory, char, (size_t)(close - quote));
    if (!value) {
        error_out_of_memory();
        return NULL;
    }
    size_t length = 0;
    for (const char *c = quote + 1; c < close; length++) {
        if (*c != '\\')
            value[length] = *c++;
        else if (!read_escape(lexer, &c, &value[length]))
            return NULL;
    }
    lexer->token.value = (forms_span){value, length};
    return close + 1;
}

/* Reads a word or a string, after any sigil, into the token's value. Gives its end, or NULL. */
static const char *read_value(forms_lexer *lexer, const char *start, const char *c) {
    if (*c == '"')
        return read_string(lexer, c);
    const char *end = skip_word(c);
    lexer->token.value = (forms_span){c, (size_t)(end - c)};
    /* A look-alike within a word is the cause of whatever is wrong with the word. */
    if (end == start || (unsigned char)*end >= 0x80)
        reject_character(lexer, end);
    else if (end == c)
        forms_fail(&lexer->source, start, "expected a name right after '%c'", *start);
    else
        return end;
    return NULL;
}

bool forms_advance(forms_lexer *lexer) {
    forms_token *token = &lexer->token;
    const char *previous = token->written.text + token->written.length, *c = previous, *end;
    for (; *c && strchr(" \t\n\f\v#", *c); c += *c == '#' ? strcspn(c, "\n") : 1)
        token->line += *c == '\n';

    if (!*c) { /* placed after the last token, where there is a line to show */
        token->kind = FORMS_END_OF_TEXT;
        token->written = token->value = (forms_span){previous, 0};
        return true;
    }
    const char *instruction = instruction_for_sign(c);
    if (instruction)
        return forms_fail(&lexer->source, c, "'%c' is not an instruction; use %s", *c, instruction);
    if (strchr("()[]<>,:=", *c) || (c[0] == '-' && c[1] == '>')) {
        token->kind = FORMS_PUNCTUATION;
        end = c + (*c == '-' ? 2 : 1);
    } else {
        token->kind = *c == '$'   ? FORMS_VARIABLE
                      : *c == '@' ? FORMS_LABEL
                      : *c == '"' ? FORMS_STRING
                                  : FORMS_WORD;
        end = read_value(lexer, c, c + (*c == '$' || *c == '@'));
    }
    if (end)
        token->written = (forms_span){c, (size_t)(end - c)};
    return end;
}

bool forms_lexer_start(forms_lexer *lexer, forms_source source, arena *memory) {
    *lexer = (forms_lexer){source, memory, {.written = {source.text, 0}, .line = 1}};
    return forms_advance(lexer);
}
