/* Reads the format of lua_dump, which is the same from Lua 5.4.0 to 5.4.8. Nesting is limited by
 * Lua itself, which has already parsed or loaded the function. */
#include "frontends/lua/chunk.h"

#include <limits.h>
#include <string.h>

/* A constant's tag is its basic type, with a variant from bit 4 up. */
enum {
    TAG_NIL = LUA_TNIL,
    TAG_FALSE = LUA_TBOOLEAN,
    TAG_TRUE = LUA_TBOOLEAN | 0x10,
    TAG_INTEGER = LUA_TNUMBER,
    TAG_FLOAT = LUA_TNUMBER | 0x10,
    TAG_SHORT_STRING = LUA_TSTRING,
    TAG_LONG_STRING = LUA_TSTRING | 0x10,
};

/* In place of a step from the last line: the line is the next of the absolute ones. */
enum { LINE_IS_ABSOLUTE = -128 };

typedef struct reader {
    lua_State *L;
    int keep;
    const char *at, *end;
} reader;

void klua_fail_damaged(lua_State *L) {
    klua_fail(L, "the function's bytecode is not in the format of Lua 5.4");
}

static const char *take(reader *r, size_t size) {
    if (size > (size_t)(r->end - r->at))
        klua_fail_damaged(r->L);
    r->at += size;
    return r->at - size;
}

static void read_bytes(reader *r, void *to, size_t size) {
    memcpy(to, take(r, size), size);
}

static int read_byte(reader *r) {
    return (unsigned char)*take(r, 1);
}

/* Seven bits a byte, the highest first. The top bit marks the last byte. */
static int read_int(reader *r) {
    int value = 0, byte;
    do {
        if (value > INT_MAX >> 7)
            klua_fail_damaged(r->L);
        byte = read_byte(r);
        value = value << 7 | (byte & 0x7f);
    } while (byte < 0x80);
    return value;
}

/* Its length is stored plus one, so that zero can mean no string. */
static const char *read_counted_string(reader *r, int *length) {
    *length = read_int(r) - 1;
    if (*length < 0)
        return NULL;
    char *text = klua_keep_block(r->L, r->keep, (size_t)*length + 1, 1);
    read_bytes(r, text, (size_t)*length);
    return text;
}

static const char *read_string(reader *r) {
    return read_counted_string(r, &(int){0});
}

/* Reads the length of a list, and gives room for it. */
static void *begin_list(reader *r, int *count, size_t size) {
    *count = read_int(r);
    return klua_keep_block(r->L, r->keep, (size_t)*count, size);
}

static kernel_description read_constant(reader *r) {
    kernel_description constant = {.kind = KERNEL_KIND_NUMBER, .weak = true};
    int tag = read_byte(r);
    switch (tag) {
    case TAG_NIL: return (kernel_description){.kind = KERNEL_KIND_NONE};
    case TAG_FALSE:
    case TAG_TRUE:
        constant.type = KERNEL_BOOL;
        constant.integer = tag == TAG_TRUE;
        return constant;
    case TAG_INTEGER:
        constant.type = KERNEL_I64;
        read_bytes(r, &constant.integer, sizeof constant.integer);
        return constant;
    case TAG_FLOAT:
        constant.type = KERNEL_F64;
        read_bytes(r, &constant.real, sizeof constant.real);
        return constant;
    case TAG_SHORT_STRING:
    case TAG_LONG_STRING:
        constant = (kernel_description){.kind = KERNEL_KIND_STRING};
        constant.text = read_counted_string(r, &constant.length);
        return constant;
    default: klua_fail_damaged(r->L);
    }
}

static void read_lines(reader *r, klua_prototype *p) {
    p->lines = klua_keep_block(r->L, r->keep, (size_t)p->code_count, sizeof *p->lines);
    int count = read_int(r);
    const signed char *steps = (const signed char *)take(r, (size_t)count);
    int absolutes = read_int(r), line = p->line;
    if (count > p->code_count)
        klua_fail_damaged(r->L);
    for (int pc = 0; pc < count; pc++) {
        if (steps[pc] != LINE_IS_ABSOLUTE)
            line += steps[pc];
        else if (absolutes-- > 0 && read_int(r) == pc)
            line = read_int(r);
        else
            klua_fail_damaged(r->L);
        p->lines[pc] = line;
    }
    if (absolutes)
        klua_fail_damaged(r->L);
}

static void read_names(reader *r, klua_prototype *p) {
    p->locals = begin_list(r, &p->local_count, sizeof *p->locals);
    for (int i = 0; i < p->local_count; i++) {
        p->locals[i].name = read_string(r);
        p->locals[i].start = read_int(r);
        p->locals[i].end = read_int(r);
    }
    int count = read_int(r);
    if (count > p->upvalue_count)
        klua_fail_damaged(r->L);
    for (int i = 0; i < count; i++)
        p->upvalues[i].name = read_string(r);
}

static void read_prototype(reader *r, klua_prototype *p) {
    read_string(r); /* the source, which lua_getinfo gives too */
    p->line = read_int(r);
    read_int(r); /* the last line */
    p->parameter_count = read_byte(r);
    p->variadic = read_byte(r);
    p->register_count = read_byte(r);

    p->code = begin_list(r, &p->code_count, sizeof *p->code);
    for (int i = 0; i < p->code_count; i++) {
        uint32_t word;
        read_bytes(r, &word, sizeof word);
        p->code[i] = klua_decode(word);
    }
    p->constants = begin_list(r, &p->constant_count, sizeof *p->constants);
    for (int i = 0; i < p->constant_count; i++)
        p->constants[i] = read_constant(r);
    p->upvalues = begin_list(r, &p->upvalue_count, sizeof *p->upvalues);
    for (int i = 0; i < p->upvalue_count; i++) {
        p->upvalues[i].in_register = read_byte(r);
        p->upvalues[i].index = read_byte(r);
        read_byte(r); /* whether it is <const> or <close> */
    }
    p->children = begin_list(r, &p->child_count, sizeof *p->children);
    for (int i = 0; i < p->child_count; i++)
        read_prototype(r, &p->children[i]);
    read_lines(r, p);
    read_names(r, p);
}

/* The signature; version 5.4 in the official format; bytes that a text conversion would spoil; the
 * sizes of an instruction, an integer and a float; and a sample of each number. */
static void read_header(reader *r) {
    static const char expected[] = LUA_SIGNATURE "\x54\x00\x19\x93\r\n\x1a\n\x04\x08\x08";
    if (memcmp(take(r, sizeof expected - 1), expected, sizeof expected - 1) != 0)
        klua_fail_damaged(r->L);
    int64_t integer;
    double real;
    read_bytes(r, &integer, sizeof integer);
    read_bytes(r, &real, sizeof real);
    if (integer != 0x5678 || real != 370.5)
        klua_fail_damaged(r->L);
    read_byte(r); /* the number of upvalues, which the prototype repeats */
}

const klua_prototype *klua_push_prototype(lua_State *L, int index) {
    klua_push_dump(L, index);
    size_t size;
    const char *bytes = lua_tolstring(L, -1, &size);
    lua_newtable(L);
    reader r = {L, lua_gettop(L), bytes, bytes + size};
    klua_prototype *prototype = klua_keep_block(L, r.keep, 1, sizeof *prototype);
    read_header(&r);
    read_prototype(&r, prototype);
    if (r.at != r.end)
        klua_fail_damaged(L);
    lua_remove(L, -2);
    return prototype;
}

/* ---- Dumping ---- */

typedef struct dump {
    char *bytes; /* NULL while it is only being measured */
    size_t size;
} dump;

static int write_piece(lua_State *L, const void *piece, size_t size, void *user) {
    (void)L;
    dump *d = user;
    if (d->bytes && size)
        memcpy(d->bytes + d->size, piece, size);
    d->size += size;
    return 0;
}

static void push_new_dump(lua_State *L, int index) {
    dump measure = {0};
    lua_pushvalue(L, index);
    lua_dump(L, write_piece, &measure, false);
    dump copy = {.bytes = klua_push_block(L, measure.size, 1)};
    lua_insert(L, -2);
    lua_dump(L, write_piece, &copy, false);
    lua_pop(L, 1);
    lua_pushlstring(L, copy.bytes, copy.size);
    lua_remove(L, -2);
}

/* A table from closures to dumps, which keeps no closure alive. */
static void push_cache(lua_State *L) {
    static const char key;
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &key) != LUA_TNIL)
        return;
    lua_pop(L, 1);
    lua_newtable(L);
    lua_newtable(L);
    klua_set_string(L, "__mode", "k");
    lua_setmetatable(L, -2);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &key);
}

void klua_push_dump(lua_State *L, int index) {
    index = lua_absindex(L, index);
    push_cache(L);
    lua_pushvalue(L, index);
    if (lua_rawget(L, -2) == LUA_TNIL) {
        lua_pop(L, 1);
        push_new_dump(L, index);
        lua_pushvalue(L, index);
        lua_pushvalue(L, -2);
        lua_rawset(L, -4);
    }
    lua_remove(L, -2);
}
