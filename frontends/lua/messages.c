/* Lays out errors. Lua's bytecode has lines but no columns, so what is underlined is the name that
 * the message quotes, or else the whole line. */
#include "frontends/lua/messages.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_LINE = 240 };

/* The source is "@" and a path, "=" and a description, or the text itself. */
static lua_Debug source_of(lua_State *L, int index) {
    lua_Debug info;
    lua_pushvalue(L, index);
    lua_getinfo(L, ">S", &info);
    return info;
}

const char *klua_push_file(lua_State *L, int index) {
    lua_Debug info = source_of(L, index);
    return lua_pushstring(L, *info.source == '@' ? info.source + 1 : info.short_src);
}

/* Allocating may run a finalizer that uses the library, so each error is copied first. */
void klua_fail_last(lua_State *L) {
    kernel_error error = *kernel_last_error();
    klua_fail(L, "%s", error.message);
}

void klua_fail_launch(lua_State *L, const kernel_program *program, const kernel_error *failure) {
    kernel_error error = *failure;
    if (program)
        kernel_program_explain(program, &error);
    if (!error.line)
        klua_fail(L, "%s", error.message);
    bool empty = error.status == KERNEL_ERROR_INDEX && !error.extent;
    lua_pushfstring(L, "%s%s", error.message,
                    empty ? "\na kernel cannot grow a table; give an output its length first, as "
                            "kc.array(\"f64\", n) does"
                          : "");
    lua_error(L);
    __builtin_unreachable();
}

/* ---- Quoting the source ---- */

/* Only a plain file can be read again; a pipe might never answer. */
static FILE *open_source(const lua_Debug *info) {
    struct stat status;
    if (*info->source == '=')
        return NULL;
    if (*info->source != '@')
        return fmemopen((void *)info->source, info->srclen, "r");
    bool plain = stat(info->source + 1, &status) == 0 && S_ISREG(status.st_mode);
    return plain ? fopen(info->source + 1, "re") : NULL;
}

/* Gives the line without its indentation, or an empty one if it cannot be read or is too long. */
static void read_line(const lua_Debug *info, int number, char line[MAX_LINE]) {
    FILE *source = open_source(info);
    size_t length = 0;
    int ended_by = 0;
    for (int c; source && number > 0 && length < MAX_LINE && (c = getc(source)) != EOF;) {
        /* As in Lua's lexer, a line ends with CR or LF, or with one of each in either order. */
        bool ends = c == '\r' || c == '\n', second = ends && ended_by && c != ended_by;
        ended_by = ends && !second ? c : 0;
        if (ends)
            number -= !second;
        else if (number == 1 && (length || !isspace(c)))
            line[length++] = (char)(isspace(c) ? ' ' : c);
    }
    if (source)
        fclose(source);
    length = length < MAX_LINE ? length : 0;
    while (length && line[length - 1] == ' ')
        length--;
    line[length] = '\0';
}

static void find_line(lua_State *L, const kernel_frame *frame, int values, int count,
                      char line[MAX_LINE]) {
    int top = lua_gettop(L);
    *line = '\0';
    for (int i = 1; i <= count && !*line; i++) {
        if (lua_rawgeti(L, values, i) == LUA_TFUNCTION && !lua_iscfunction(L, -1)) {
            lua_Debug info = source_of(L, top + 1);
            int at = frame->span.line;
            bool within =
                !info.linedefined || (at >= info.linedefined && at <= info.lastlinedefined);
            if (within && strcmp(klua_push_file(L, top + 1), frame->file) == 0)
                read_line(&info, at, line);
        }
        lua_settop(L, top);
    }
}

static bool is_in_name(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static bool splits_name(const char *line, const char *at) {
    return at > line && is_in_name(at[-1]) && is_in_name(*at);
}

/* The first place in the line where the problem's first quoted name stands as a word. */
static const char *find_quoted(const char *line, const char *problem, size_t *length) {
    const char *open = strchr(problem, '\''), *close = open ? strchr(open + 1, '\'') : NULL;
    if (!close || close == open + 1)
        return NULL;
    *length = (size_t)(close - open - 1);
    for (const char *at = line; *at; at++)
        if (strncmp(at, open + 1, *length) == 0 && !splits_name(line, at) &&
            !splits_name(line, at + *length))
            return at;
    return NULL;
}

static void add_excerpt(luaL_Buffer *text, const char *line, const char *problem) {
    size_t length;
    const char *start = find_quoted(line, problem, &length);
    if (!start) {
        start = line;
        length = strlen(line);
    }
    luaL_addstring(text, "\n    ");
    luaL_addstring(text, line);
    luaL_addstring(text, "\n    ");
    for (const char *at = line; at < start + length; at++)
        if ((*at & 0xc0) != 0x80) /* one column for each character of UTF-8 */
            luaL_addchar(text, at < start ? ' ' : '^');
}

void klua_fail_compile(lua_State *L, const kernel_diagnostic *diagnostic, int values, int count) {
    const kernel_frame *frames = diagnostic->frames;
    char line[MAX_LINE] = "";
    if (diagnostic->frame_count && frames->span.line) {
        find_line(L, frames, values, count, line);
        lua_pushfstring(L, "%s:%d: ", frames->file, frames->span.line);
    } else {
        luaL_where(L, 1);
    }
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    luaL_addstring(&text, diagnostic->problem);
    if (*line)
        add_excerpt(&text, line, diagnostic->problem);
    if (*diagnostic->advice) {
        luaL_addchar(&text, '\n');
        luaL_addstring(&text, diagnostic->advice);
    }
    for (int i = 1; i < diagnostic->frame_count && frames[i].span.line; i++) {
        lua_pushfstring(L, "\n%s:%d: '%s' is called from here", frames[i].file, frames[i].span.line,
                        frames[i - 1].function);
        luaL_addvalue(&text);
    }
    luaL_pushresult(&text);
    lua_concat(L, 2);
    lua_error(L);
    __builtin_unreachable();
}
