/* The instructions of Lua's virtual machine, which are the same from 5.4.0 to 5.4.8. */
#ifndef FRONTENDS_LUA_INSTRUCTION_H
#define FRONTENDS_LUA_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

/* They have the names that `luac -l` prints. Their order is their numbering. */
/* clang-format off */
typedef enum klua_opcode {
    OP_MOVE, OP_LOADI, OP_LOADF, OP_LOADK, OP_LOADKX,
    OP_LOADFALSE, OP_LFALSESKIP, OP_LOADTRUE, OP_LOADNIL,
    OP_GETUPVAL, OP_SETUPVAL,
    OP_GETTABUP, OP_GETTABLE, OP_GETI, OP_GETFIELD,
    OP_SETTABUP, OP_SETTABLE, OP_SETI, OP_SETFIELD,
    OP_NEWTABLE, OP_SELF, OP_ADDI,
    OP_ADDK, OP_SUBK, OP_MULK, OP_MODK, OP_POWK, OP_DIVK, OP_IDIVK,
    OP_BANDK, OP_BORK, OP_BXORK, OP_SHRI, OP_SHLI,
    OP_ADD, OP_SUB, OP_MUL, OP_MOD, OP_POW, OP_DIV, OP_IDIV,
    OP_BAND, OP_BOR, OP_BXOR, OP_SHL, OP_SHR,
    OP_MMBIN, OP_MMBINI, OP_MMBINK,
    OP_UNM, OP_BNOT, OP_NOT, OP_LEN, OP_CONCAT,
    OP_CLOSE, OP_TBC, OP_JMP,
    OP_EQ, OP_LT, OP_LE, OP_EQK, OP_EQI, OP_LTI, OP_LEI, OP_GTI, OP_GEI,
    OP_TEST, OP_TESTSET,
    OP_CALL, OP_TAILCALL, OP_RETURN, OP_RETURN0, OP_RETURN1,
    OP_FORLOOP, OP_FORPREP, OP_TFORPREP, OP_TFORCALL, OP_TFORLOOP,
    OP_SETLIST, OP_CLOSURE, OP_VARARG, OP_VARARGPREP, OP_EXTRAARG,
    KLUA_OPCODE_COUNT
} klua_opcode;
/* clang-format on */

/* Every way to read a word. The opcode says which fields mean anything. */
typedef struct klua_instruction {
    klua_opcode opcode;
    int a, b, c, bx, ax;
    int signed_b, signed_c, signed_bx, jump;
    bool k;
} klua_instruction;

static inline int klua_field(uint32_t word, int first, int bits) {
    return (int)(word >> first & ((1u << bits) - 1));
}

/* A signed field is stored with half of its greatest value added. */
static inline int klua_signed_field(uint32_t word, int first, int bits) {
    return klua_field(word, first, bits) - ((1 << (bits - 1)) - 1);
}

static inline klua_instruction klua_decode(uint32_t word) {
    return (klua_instruction){
        .opcode = (klua_opcode)klua_field(word, 0, 7),
        .a = klua_field(word, 7, 8),
        .k = klua_field(word, 15, 1),
        .b = klua_field(word, 16, 8),
        .c = klua_field(word, 24, 8),
        .bx = klua_field(word, 15, 17),
        .ax = klua_field(word, 7, 25),
        .signed_b = klua_signed_field(word, 16, 8),
        .signed_c = klua_signed_field(word, 24, 8),
        .signed_bx = klua_signed_field(word, 15, 17),
        .jump = klua_signed_field(word, 7, 25),
    };
}

#endif
