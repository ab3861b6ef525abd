/* Text is brought to one form before it is read, so that nothing later knows how it was saved. */
#include "vm/forms/source.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

/* In bytes. Together they leave room for the caret in kernel_error.message. */
enum { SHOWN_NAME = 200, SHOWN_MESSAGE = 480, SHOWN_BEFORE = 100, SHOWN_AFTER = 60 };
enum { SHOWN_SPAN = 64 };

static locale_t utf8_locale;

static void open_utf8_locale(void) {
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

forms_character forms_decode(const char *text) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    unsigned char first = (unsigned char)*text;
    if (first < 0x80)
        return (forms_character){true, first, 1, first >= ' ' && first != 0x7f ? 1 : -1};
    pthread_once(&once, open_utf8_locale);
    locale_t host = uselocale(utf8_locale);
    forms_character character = {false, first, 1, -1};
    wchar_t code;
    size_t bytes = mbrtowc(&code, text, strnlen(text, 4), &(mbstate_t){0});
    if (bytes <= 4)
        character = (forms_character){true, (uint32_t)code, (int)bytes, wcwidth(code)};
    uselocale(host);
    return character;
}

int forms_shown_length(forms_span span) {
    size_t length = 0;
    while (length < MIN(span.length, SHOWN_SPAN))
        length += (size_t)forms_decode(span.text + length).bytes;
    return (int)MIN(length, span.length);
}

/* Adds the part of a line around `at` to the error, and the caret. The caret's line repeats the
 * tabs, so it is right whatever their width. */
static void show_line(kernel_error *error, const char *start, const char *at) {
    const char *c = start;
    while (at - c > SHOWN_BEFORE)
        c += forms_decode(c).bytes;
    char indent[2 * SHOWN_BEFORE] = "";
    text_append(error->message, sizeof error->message, "\n%s", c > start ? "..." : "");
    text_append(indent, sizeof indent, "%s", c > start ? "   " : "");
    while (*c && *c != '\n' && c - at < SHOWN_AFTER) {
        forms_character character = forms_decode(c);
        bool prints = character.width >= 0 || *c == '\t';
        text_append(error->message, sizeof error->message, "%.*s", character.bytes,
                    prints ? c : "?");
        if (c < at)
            text_append(indent, sizeof indent, "%*s", character.width < 0 ? 1 : character.width,
                        *c == '\t' ? "\t" : "");
        c += character.bytes;
    }
    text_append(error->message, sizeof error->message, "%s\n%s^", *c && *c != '\n' ? "..." : "",
                indent);
}

bool forms_fail(const forms_source *source, const char *at, const char *format, ...) {
    char message[SHOWN_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    int line = 1, column = 1;
    const char *start = source->text;
    for (const char *c = start; c < at; c += forms_decode(c).bytes) {
        column++;
        if (*c == '\n') {
            line++;
            column = 1;
            start = c + 1;
        }
    }
    const char *name = strlen(source->name) > SHOWN_NAME ? basename(source->name) : source->name;
    error_set(KERNEL_ERROR_MODULE, "%.*s:%d:%d: %s", SHOWN_NAME, name, line, column, message);
    error_current()->line = line;
    error_current()->column = column;
    show_line(error_current(), start, at);
    return false;
}

static bool starts_with(const char *data, size_t size, const char *mark) {
    return size >= strlen(mark) && memcmp(data, mark, strlen(mark)) == 0;
}

/* Without a byte-order mark, UTF-16 shows as ASCII with a zero in every other byte. */
static bool is_utf16(const char *data, size_t size) {
    return starts_with(data, size, "\xff\xfe") || starts_with(data, size, "\xfe\xff") ||
           (size >= 4 && !data[0] == !data[2] && !data[1] == !data[3] && !data[0] != !data[1]);
}

bool forms_source_open(forms_source *source, arena *memory, const char *data, size_t size,
                       const char *name) {
    if (is_utf16(data, size)) {
        error_set(KERNEL_ERROR_MODULE, "%s: the text is UTF-16 or UTF-32; save it as UTF-8", name);
        return false;
    }
    if (memchr(data, '\0', size)) {
        error_set(KERNEL_ERROR_MODULE,
                  "%s: this is neither text (it has zero bytes) nor a binary module", name);
        return false;
    }
    char *text = ARENA_NEW(memory, char, size + 1);
    if (!text) {
        error_out_of_memory();
        return false;
    }
    *source = (forms_source){name, text};
    for (size_t i = starts_with(data, size, "\xef\xbb\xbf") ? 3 : 0; i < size; i++) {
        if (data[i] != '\r')
            *text++ = data[i];
        else if (i + 1 == size || data[i + 1] != '\n')
            *text++ = '\n';
    }
    return true;
}
