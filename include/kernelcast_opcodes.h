/* The opcode table. The verifier, both file forms, the builder, the passes and the reference in
 * docs/opcodes.md all derive from it. A code, once released, never changes its meaning.
 *
 * X(NAME, code, text, operand, effect, domain, kind, meaning)
 *
 * operand  What follows the opcode: NONE, a CONSTANT (type and bits), a VARIABLE, a DEPTH, a
 *          FUNCTION, a STRING, a TYPE, a range AXIS, an array DIMENSION, a COUNT of elements,
 *          an ORDERING (an order and a scope), an OPERATOR (an opcode or a function), a tile's
 *          SHAPE, an ORDER of dimensions, a FOLD (an opcode and a dimension) or a PRECISION.
 * effect   What is popped, a colon, and what is pushed; the last letter is the top of the stack.
 *          T is one type from the domain, U the operand's type, A an array, b a bool, i an i64,
 *          f an f32, h a u16, u a u32 and w a u64. An effect of "*" depends on the operand.
 * domain   The types that T may be: NONE, ANY (arrays too), SCALAR, NUMBER, BITS (integers and
 *          bool), INTEGER or FLOAT.
 * kind     CONTROL, MOVE, ID (differs between work-items), QUERY (the same for all), PURE (exact
 *          on every unit), MATH (pure, within an ulp bound), LIBRARY (written in bytecode),
 *          ARRAY, EFFECT, ATOMIC, GROUP (done by the active items of a group together) or TILE. */
#ifndef KERNELCAST_OPCODES_H
#define KERNELCAST_OPCODES_H

// clang-format off
#define KERNEL_OPCODES(X) \
    X(BLOCK,         0x01, "block",         NONE,      ":",     NONE,    CONTROL, "Opens a region that runs once.") \
    X(LOOP,          0x02, "loop",          NONE,      ":",     NONE,    CONTROL, "Opens a region that repeats until a break leaves it.") \
    X(IF,            0x03, "if",            NONE,      "b:",    NONE,    CONTROL, "Opens a region that runs if the condition holds.") \
    X(ELSE,          0x04, "else",          NONE,      ":",     NONE,    CONTROL, "Starts the other arm of an if.") \
    X(END,           0x05, "end",           NONE,      ":",     NONE,    CONTROL, "Closes a region or the function.") \
    X(BREAK,         0x06, "break",         DEPTH,     ":",     NONE,    CONTROL, "Leaves a region; depth 0 is the innermost.") \
    X(BREAK_IF,      0x07, "break_if",      DEPTH,     "b:",    NONE,    CONTROL, "Leaves a region if the condition holds.") \
    X(RETURN,        0x08, "return",        NONE,      "*",     NONE,    CONTROL, "Pops the function's results and leaves it.") \
    X(CALL,          0x09, "call",          FUNCTION,  "*",     NONE,    CONTROL, "Pops the arguments, calls a function or host function, and pushes its results.") \
    X(CONST,         0x10, "const",         CONSTANT,  ":U",    NONE,    MOVE,    "Pushes a constant.") \
    X(GET,           0x11, "get",           VARIABLE,  "*",     NONE,    MOVE,    "Pushes a parameter or variable.") \
    X(SET,           0x12, "set",           VARIABLE,  "*",     NONE,    MOVE,    "Pops into a parameter or variable, for this work-item alone.") \
    X(DUP,           0x13, "dup",           NONE,      "T:TT",  ANY,     MOVE,    "Repeats the top value.") \
    X(DROP,          0x14, "drop",          NONE,      "T:",    ANY,     MOVE,    "Discards the top value.") \
    X(GLOBAL_ID,     0x18, "global_id",     AXIS,      ":i",    NONE,    ID,      "The work-item's position, offset included.") \
    X(LOCAL_ID,      0x19, "local_id",      AXIS,      ":i",    NONE,    ID,      "The work-item's position in its group.") \
    X(GROUP_ID,      0x1a, "group_id",      AXIS,      ":i",    NONE,    ID,      "The group's position, from 0 whatever the offset.") \
    X(GLOBAL_SIZE,   0x1b, "global_size",   AXIS,      ":i",    NONE,    QUERY,   "The range's size; 1 past its dimensions.") \
    X(GLOBAL_OFFSET, 0x1c, "global_offset", AXIS,      ":i",    NONE,    QUERY,   "The range's offset.") \
    X(GROUP_SIZE,    0x1d, "group_size",    AXIS,      ":i",    NONE,    QUERY,   "The size of a group.") \
    X(NUM_GROUPS,    0x1e, "num_groups",    AXIS,      ":i",    NONE,    QUERY,   "The number of groups.") \
    X(PASS_ID,       0x1f, "pass_id",       NONE,      ":i",    NONE,    QUERY,   "The number of the pass, from 0.") \
    X(LANE_ID,       0x20, "lane_id",       NONE,      ":i",    NONE,    ID,      "The work-item's position in its subgroup, from 0 to 31.") \
    X(LOAD,          0x28, "load",          NONE,      "*",     NONE,    ARRAY,   "Pops an array and one i64 index per dimension, and pushes the element.") \
    X(STORE,         0x29, "store",         NONE,      "*",     NONE,    ARRAY,   "Pops an array, one i64 index per dimension and a value, and writes the element.") \
    X(EXTENT,        0x2a, "extent",        DIMENSION, "A:i",   NONE,    ARRAY,   "The array's length along a dimension.") \
    X(PICK,          0x2b, "pick",          DIMENSION, "Ai:A",  NONE,    ARRAY,   "Fixes one index and gives a view of one rank less: a row for dimension 0.") \
    X(SLICE,         0x2c, "slice",         DIMENSION, "Aii:A", NONE,    ARRAY,   "A view from start up to stop; traps unless 0 <= start <= stop <= extent.") \
    X(STEP,          0x2d, "step",          DIMENSION, "Ai:A",  NONE,    ARRAY,   "A view of every nth element, from the last if n is negative; 0 traps as a division by zero.") \
    X(VLOAD,         0x2e, "vload",         COUNT,     "*",     NONE,    ARRAY,   "As load, but pushes that many elements that follow one another along the last dimension.") \
    X(VSTORE,        0x2f, "vstore",        COUNT,     "*",     NONE,    ARRAY,   "As store, with that many values for elements that follow one another along the last dimension.") \
    X(PRINT,         0x38, "print",         STRING,    "*",     NONE,    EFFECT,  "Pops one scalar for each {} in the string, and prints a line.") \
    X(ASSERT,        0x39, "assert",        STRING,    "b:",    NONE,    EFFECT,  "Traps with the message unless the condition holds.") \
    X(FENCE,         0x3a, "fence",         ORDERING,  ":",     NONE,    EFFECT,  "Gives its order to the relaxed atomics around it.") \
    X(SLEEP,         0x3b, "sleep",         NONE,      "i:",    NONE,    EFFECT,  "Hints that the work-item may rest for that many nanoseconds.") \
    X(ADD,           0x40, "add",           NONE,      "TT:T",  NUMBER,  PURE,    "a + b.") \
    X(SUB,           0x41, "sub",           NONE,      "TT:T",  NUMBER,  PURE,    "a - b.") \
    X(MUL,           0x42, "mul",           NONE,      "TT:T",  NUMBER,  PURE,    "a * b.") \
    X(DIV,           0x43, "div",           NONE,      "TT:T",  NUMBER,  PURE,    "a / b. Integers truncate, and trap if b is 0.") \
    X(REM,           0x44, "rem",           NONE,      "TT:T",  INTEGER, PURE,    "The remainder of div, with the sign of a; traps if b is 0.") \
    X(NEG,           0x45, "neg",           NONE,      "T:T",   NUMBER,  PURE,    "-a.") \
    X(ABS,           0x46, "abs",           NONE,      "T:T",   NUMBER,  PURE,    "The magnitude; a signed type's minimum stays as it is.") \
    X(MIN,           0x47, "min",           NONE,      "TT:T",  NUMBER,  PURE,    "b if b < a, else a.") \
    X(MAX,           0x48, "max",           NONE,      "TT:T",  NUMBER,  PURE,    "b if b > a, else a.") \
    X(MUL_HIGH,      0x49, "mul_high",      NONE,      "TT:T",  INTEGER, PURE,    "The upper half of the full product.") \
    X(AND,           0x50, "and",           NONE,      "TT:T",  BITS,    PURE,    "Bitwise and.") \
    X(OR,            0x51, "or",            NONE,      "TT:T",  BITS,    PURE,    "Bitwise or.") \
    X(XOR,           0x52, "xor",           NONE,      "TT:T",  BITS,    PURE,    "Bitwise exclusive or.") \
    X(NOT,           0x53, "not",           NONE,      "T:T",   BITS,    PURE,    "Every bit flipped.") \
    X(SHL,           0x54, "shl",           NONE,      "TT:T",  INTEGER, PURE,    "a shifted left by b modulo the type's width.") \
    X(SHR,           0x55, "shr",           NONE,      "TT:T",  INTEGER, PURE,    "a shifted right by b modulo the type's width; signed types keep their sign.") \
    X(ROTL,          0x56, "rotl",          NONE,      "TT:T",  INTEGER, PURE,    "a rotated left by b modulo the type's width.") \
    X(ROTR,          0x57, "rotr",          NONE,      "TT:T",  INTEGER, LIBRARY, "a rotated right by b modulo the type's width.") \
    X(CLZ,           0x58, "clz",           NONE,      "T:T",   INTEGER, PURE,    "The number of leading zero bits; the width for 0.") \
    X(CTZ,           0x59, "ctz",           NONE,      "T:T",   INTEGER, LIBRARY, "The number of trailing zero bits; the width for 0.") \
    X(POPCOUNT,      0x5a, "popcount",      NONE,      "T:T",   INTEGER, PURE,    "The number of one bits.") \
    X(EQ,            0x60, "eq",            NONE,      "TT:b",  SCALAR,  PURE,    "a == b.") \
    X(NE,            0x61, "ne",            NONE,      "TT:b",  SCALAR,  PURE,    "a != b; the one comparison that holds for NaN.") \
    X(LT,            0x62, "lt",            NONE,      "TT:b",  NUMBER,  PURE,    "a < b.") \
    X(LE,            0x63, "le",            NONE,      "TT:b",  NUMBER,  PURE,    "a <= b.") \
    X(GT,            0x64, "gt",            NONE,      "TT:b",  NUMBER,  PURE,    "a > b.") \
    X(GE,            0x65, "ge",            NONE,      "TT:b",  NUMBER,  PURE,    "a >= b.") \
    X(SELECT,        0x66, "select",        NONE,      "TTb:T", ANY,     PURE,    "a if the condition holds, else b.") \
    X(CONVERT,       0x68, "convert",       TYPE,      "T:U",   SCALAR,  PURE,    "The value in another type: integers wrap, floats round to nearest, float to integer truncates and saturates with NaN as 0, and to bool is a != 0.") \
    X(BITCAST,       0x69, "bitcast",       TYPE,      "T:U",   NUMBER,  PURE,    "The same bits as another number type of the same width.") \
    X(TO_F16,        0x6a, "to_f16",        NONE,      "f:h",   NONE,    LIBRARY, "The bits of the nearest f16.") \
    X(FROM_F16,      0x6b, "from_f16",      NONE,      "h:f",   NONE,    LIBRARY, "The value of an f16's bits.") \
    X(TO_BF16,       0x6c, "to_bf16",       NONE,      "f:h",   NONE,    LIBRARY, "The bits of the nearest bf16.") \
    X(FROM_BF16,     0x6d, "from_bf16",     NONE,      "h:f",   NONE,    LIBRARY, "The value of a bf16's bits.") \
    X(SQRT,          0x70, "sqrt",          NONE,      "T:T",   FLOAT,   PURE,    "The correctly rounded square root.") \
    X(FMA,           0x71, "fma",           NONE,      "TTT:T", FLOAT,   PURE,    "a * b + c, rounded once.") \
    X(FLOOR,         0x72, "floor",         NONE,      "T:T",   FLOAT,   PURE,    "Rounds down.") \
    X(CEIL,          0x73, "ceil",          NONE,      "T:T",   FLOAT,   PURE,    "Rounds up.") \
    X(TRUNC,         0x74, "trunc",         NONE,      "T:T",   FLOAT,   PURE,    "Rounds towards zero.") \
    X(RINT,          0x75, "rint",          NONE,      "T:T",   FLOAT,   PURE,    "Rounds to nearest, ties to even.") \
    X(COPYSIGN,      0x76, "copysign",      NONE,      "TT:T",  FLOAT,   PURE,    "The magnitude of a with the sign of b.") \
    X(ROUND,         0x78, "round",         NONE,      "T:T",   FLOAT,   LIBRARY, "Rounds to nearest, ties away from zero.") \
    X(FLOOR_DIV,     0x79, "floor_div",     NONE,      "TT:T",  NUMBER,  LIBRARY, "a / b rounded down, as Python's //. Integers trap if b is 0.") \
    X(FLOOR_MOD,     0x7a, "floor_mod",     NONE,      "TT:T",  NUMBER,  LIBRARY, "The remainder of floor_div, with the sign of b.") \
    X(FMIN,          0x7b, "fmin",          NONE,      "TT:T",  FLOAT,   LIBRARY, "As min, but a NaN gives the other operand.") \
    X(FMAX,          0x7c, "fmax",          NONE,      "TT:T",  FLOAT,   LIBRARY, "As max, but a NaN gives the other operand.") \
    X(RSQRT,         0x7d, "rsqrt",         NONE,      "T:T",   FLOAT,   LIBRARY, "1 / sqrt(a).") \
    X(IS_NAN,        0x7e, "is_nan",        NONE,      "T:b",   FLOAT,   LIBRARY, "Whether a is a NaN.") \
    X(IS_INF,        0x7f, "is_inf",        NONE,      "T:b",   FLOAT,   LIBRARY, "Whether a is an infinity.") \
    X(IS_FINITE,     0x80, "is_finite",     NONE,      "T:b",   FLOAT,   LIBRARY, "Whether a is neither.") \
    X(EXP,           0x90, "exp",           NONE,      "T:T",   FLOAT,   MATH,    "e to the power a.") \
    X(EXP2,          0x91, "exp2",          NONE,      "T:T",   FLOAT,   MATH,    "2 to the power a.") \
    X(EXP10,         0x92, "exp10",         NONE,      "T:T",   FLOAT,   MATH,    "10 to the power a.") \
    X(EXPM1,         0x93, "expm1",         NONE,      "T:T",   FLOAT,   MATH,    "exp(a) - 1.") \
    X(LOG,           0x94, "log",           NONE,      "T:T",   FLOAT,   MATH,    "The natural logarithm.") \
    X(LOG2,          0x95, "log2",          NONE,      "T:T",   FLOAT,   MATH,    "The logarithm to base 2.") \
    X(LOG10,         0x96, "log10",         NONE,      "T:T",   FLOAT,   MATH,    "The logarithm to base 10.") \
    X(LOG1P,         0x97, "log1p",         NONE,      "T:T",   FLOAT,   MATH,    "log(1 + a).") \
    X(POW,           0x98, "pow",           NONE,      "TT:T",  FLOAT,   MATH,    "a to the power b.") \
    X(CBRT,          0x99, "cbrt",          NONE,      "T:T",   FLOAT,   MATH,    "The cube root.") \
    X(HYPOT,         0x9a, "hypot",         NONE,      "TT:T",  FLOAT,   MATH,    "The length of (a, b).") \
    X(SIN,           0x9b, "sin",           NONE,      "T:T",   FLOAT,   MATH,    "The sine.") \
    X(COS,           0x9c, "cos",           NONE,      "T:T",   FLOAT,   MATH,    "The cosine.") \
    X(TAN,           0x9d, "tan",           NONE,      "T:T",   FLOAT,   MATH,    "The tangent.") \
    X(ASIN,          0x9e, "asin",          NONE,      "T:T",   FLOAT,   MATH,    "The inverse sine.") \
    X(ACOS,          0x9f, "acos",          NONE,      "T:T",   FLOAT,   MATH,    "The inverse cosine.") \
    X(ATAN,          0xa0, "atan",          NONE,      "T:T",   FLOAT,   MATH,    "The inverse tangent.") \
    X(ATAN2,         0xa1, "atan2",         NONE,      "TT:T",  FLOAT,   MATH,    "The angle of the point with y = a and x = b.") \
    X(SINH,          0xa2, "sinh",          NONE,      "T:T",   FLOAT,   MATH,    "The hyperbolic sine.") \
    X(COSH,          0xa3, "cosh",          NONE,      "T:T",   FLOAT,   MATH,    "The hyperbolic cosine.") \
    X(TANH,          0xa4, "tanh",          NONE,      "T:T",   FLOAT,   MATH,    "The hyperbolic tangent.") \
    X(ASINH,         0xa5, "asinh",         NONE,      "T:T",   FLOAT,   MATH,    "The inverse hyperbolic sine.") \
    X(ACOSH,         0xa6, "acosh",         NONE,      "T:T",   FLOAT,   MATH,    "The inverse hyperbolic cosine.") \
    X(ATANH,         0xa7, "atanh",         NONE,      "T:T",   FLOAT,   MATH,    "The inverse hyperbolic tangent.") \
    X(ERF,           0xa8, "erf",           NONE,      "T:T",   FLOAT,   MATH,    "The error function.") \
    X(ERFC,          0xa9, "erfc",          NONE,      "T:T",   FLOAT,   MATH,    "1 - erf(a).") \
    X(TGAMMA,        0xaa, "tgamma",        NONE,      "T:T",   FLOAT,   MATH,    "The gamma function.") \
    X(LGAMMA,        0xab, "lgamma",        NONE,      "T:T",   FLOAT,   MATH,    "The logarithm of the gamma function's magnitude.") \
    X(FMOD,          0xac, "fmod",          NONE,      "TT:T",  FLOAT,   MATH,    "The remainder of a / b truncated, with the sign of a.") \
    X(REMAINDER,     0xad, "remainder",     NONE,      "TT:T",  FLOAT,   MATH,    "The remainder of a / b rounded to nearest.") \
    X(ATOMIC_LOAD,   0xb0, "atomic_load",   ORDERING,  "*",     SCALAR,  ATOMIC,  "Pops an array and its indices, and pushes the element.") \
    X(ATOMIC_STORE,  0xb1, "atomic_store",  ORDERING,  "*",     SCALAR,  ATOMIC,  "Pops an array, its indices and a value, and writes the element.") \
    X(ATOMIC_EXCHANGE, 0xb2, "atomic_exchange", ORDERING,  "*",     SCALAR,  ATOMIC,  "As atomic_store, and pushes the old element, as all that follow do.") \
    X(ATOMIC_CAS,    0xb3, "atomic_cas",    ORDERING,  "*",     SCALAR,  ATOMIC,  "Pops an expected value before the new one, and writes only if the element has its bits.") \
    X(ATOMIC_ADD,    0xb4, "atomic_add",    ORDERING,  "*",     NUMBER,  ATOMIC,  "Adds the value to the element.") \
    X(ATOMIC_SUB,    0xb5, "atomic_sub",    ORDERING,  "*",     NUMBER,  ATOMIC,  "Subtracts the value from the element.") \
    X(ATOMIC_MIN,    0xb6, "atomic_min",    ORDERING,  "*",     NUMBER,  ATOMIC,  "Keeps the lesser. A NaN on either side wins, and -0 is less than 0.") \
    X(ATOMIC_MAX,    0xb7, "atomic_max",    ORDERING,  "*",     NUMBER,  ATOMIC,  "Keeps the greater. A NaN on either side wins, and 0 is greater than -0.") \
    X(ATOMIC_AND,    0xb8, "atomic_and",    ORDERING,  "*",     INTEGER, ATOMIC,  "Bitwise and.") \
    X(ATOMIC_OR,     0xb9, "atomic_or",     ORDERING,  "*",     INTEGER, ATOMIC,  "Bitwise or.") \
    X(ATOMIC_XOR,    0xba, "atomic_xor",    ORDERING,  "*",     INTEGER, ATOMIC,  "Bitwise exclusive or.") \
    X(BARRIER,       0xc0, "barrier",       NONE,      ":",     NONE,    GROUP,   "Waits for the group's active items, each of which then sees what the others wrote.") \
    X(SHUFFLE,       0xc1, "shuffle",       NONE,      "Ti:T",  SCALAR,  GROUP,   "The value in that lane of the subgroup; the item's own if the lane is out of range or inactive.") \
    X(BALLOT,        0xc2, "ballot",        NONE,      "b:u",   NONE,    GROUP,   "A bit for each active lane of the subgroup in which the condition holds.") \
    X(SUBGROUP_RANK, 0xc3, "subgroup_rank", NONE,      ":i",    NONE,    GROUP,   "How many active items of the subgroup come before this one.") \
    X(SUBGROUP_COUNT, 0xc4, "subgroup_count", NONE,      ":i",    NONE,    GROUP,   "How many items of the subgroup are active.") \
    X(SUBGROUP_READ, 0xc5, "subgroup_read", NONE,      "Ti:T",  SCALAR,  GROUP,   "The value in the subgroup's active item of that rank; the item's own if there is none.") \
    X(GROUP_RANK,    0xc6, "group_rank",    NONE,      ":i",    NONE,    GROUP,   "How many active items of the group come before this one.") \
    X(GROUP_COUNT,   0xc7, "group_count",   NONE,      ":i",    NONE,    GROUP,   "How many items of the group are active.") \
    X(GROUP_READ,    0xc8, "group_read",    NONE,      "Ti:T",  SCALAR,  GROUP,   "The value in the group's active item of that rank; the item's own if there is none.") \
    X(SHUFFLE_UP,    0xd0, "shuffle_up",    NONE,      "Ti:T",  SCALAR,  LIBRARY, "A shuffle from that many lanes below.") \
    X(SHUFFLE_DOWN,  0xd1, "shuffle_down",  NONE,      "Ti:T",  SCALAR,  LIBRARY, "A shuffle from that many lanes above.") \
    X(SHUFFLE_XOR,   0xd2, "shuffle_xor",   NONE,      "Ti:T",  SCALAR,  LIBRARY, "A shuffle from the lane whose number differs in those bits.") \
    X(VOTE_ANY,      0xd3, "vote_any",      NONE,      "b:b",   NONE,    LIBRARY, "Whether the condition holds in any active lane of the subgroup.") \
    X(VOTE_ALL,      0xd4, "vote_all",      NONE,      "b:b",   NONE,    LIBRARY, "Whether it holds in all of them.") \
    X(VOTE_EQUAL,    0xd5, "vote_equal",    NONE,      "T:b",   SCALAR,  LIBRARY, "Whether the value has the same bits in all of them.") \
    X(MATCH_ANY,     0xd6, "match_any",     NONE,      "T:u",   SCALAR,  LIBRARY, "A bit for each active lane of the subgroup whose value has the same bits as this item's.") \
    X(SUBGROUP_SCAN, 0xd8, "subgroup_scan", OPERATOR,  "T:T",   SCALAR,  LIBRARY, "Combines the values of the subgroup's active items up to and including this one.") \
    X(SUBGROUP_REDUCE, 0xd9, "subgroup_reduce", OPERATOR,  "T:T",   SCALAR,  LIBRARY, "Combines the values of all the subgroup's active items.") \
    X(GROUP_SCAN,    0xda, "group_scan",    OPERATOR,  "T:T",   SCALAR,  LIBRARY, "Combines the values of the group's active items up to and including this one.") \
    X(GROUP_REDUCE,  0xdb, "group_reduce",  OPERATOR,  "T:T",   SCALAR,  LIBRARY, "Combines the values of all the group's active items.") \
    X(PHILOX,        0xe0, "philox",        NONE,      "www:ww", NONE,   LIBRARY, "The block of Philox4x32-10 for the key a and the counter b + 2^64 c: its low half, then its high half.") \
    X(RANDOM,        0xe1, "random",        TYPE,      "ww:U",  NONE,    LIBRARY, "Number b of the seed a's uniform stream of f32 or f64, at least 0 and less than 1.") \
    X(RANDN,         0xe2, "randn",         TYPE,      "ww:U",  NONE,    LIBRARY, "As random, for the normal stream, of mean 0 and deviation 1.") \
    X(RANDEXP,       0xe3, "randexp",       TYPE,      "ww:U",  NONE,    LIBRARY, "As random, for the exponential stream, of mean 1.") \
    X(SUBGROUP_BARRIER, 0xe4, "subgroup_barrier", NONE,      ":",     NONE,    GROUP,   "As barrier, for the subgroup's active items alone.") \
    X(TILE_LOAD,     0xf0, "tile_load",     SHAPE,     "*",     NONE,    TILE,    "Pops an array, one i64 index per dimension and a padding value, and pushes that tile of the array.") \
    X(TILE_STORE,    0xf1, "tile_store",    NONE,      "*",     NONE,    TILE,    "Pops an array, one i64 index per dimension and a tile, and writes what lies inside the array.") \
    X(GATHER,        0xf2, "gather",        NONE,      "*",     NONE,    TILE,    "As load, with tiles for indices, and then the padding for those that are out of range.") \
    X(SCATTER,       0xf3, "scatter",       NONE,      "*",     NONE,    TILE,    "As store, with tiles for the indices and the value. Those that are out of range do nothing.") \
    X(IOTA,          0xf4, "iota",          SHAPE,     "*",     NONE,    TILE,    "Pushes a tile of i64 that counts from 0 in C order.") \
    X(BROADCAST,     0xf5, "broadcast",     SHAPE,     "*",     NONE,    TILE,    "Repeats a scalar or a tile to fill the shape.") \
    X(RESHAPE,       0xf6, "reshape",       SHAPE,     "*",     NONE,    TILE,    "The same elements, in C order, in another shape.") \
    X(PERMUTE,       0xf7, "permute",       ORDER,     "*",     NONE,    TILE,    "Dimension d of the result is the tile's dimension that stands at d in the order.") \
    X(EXTRACT,       0xf8, "extract",       SHAPE,     "*",     NONE,    TILE,    "Pops a tile and one i64 index per dimension, and pushes that part of it; traps if there is none.") \
    X(CAT,           0xf9, "cat",           DIMENSION, "*",     NONE,    TILE,    "Joins two tiles of one shape along a dimension.") \
    X(REDUCE,        0xfa, "reduce",        FOLD,      "*",     NONE,    TILE,    "Combines the elements along a dimension, whose extent becomes 1.") \
    X(SCAN,          0xfb, "scan",          FOLD,      "*",     NONE,    TILE,    "Combines each element with those before it along a dimension.") \
    X(MMA,           0xfc, "mma",           PRECISION, "*",     NONE,    TILE,    "c plus the matrix product of a and b.")
// clang-format on

typedef enum kernel_op {
#define KERNEL_OPCODE_NAME(name, code, ...) KERNEL_OP_##name = (code),
    KERNEL_OPCODES(KERNEL_OPCODE_NAME)
#undef KERNEL_OPCODE_NAME
} kernel_op;

/* The two halves of an ORDERING. The numbers are those of the binary form. */
typedef enum kernel_order {
    KERNEL_RELAXED,
    KERNEL_ACQUIRE,
    KERNEL_RELEASE,
    KERNEL_ACQ_REL,
    KERNEL_SEQ_CST,
} kernel_order;

typedef enum kernel_scope {
    KERNEL_SCOPE_GROUP,
    KERNEL_SCOPE_DEVICE, /* all work-items of the launch */
    KERNEL_SCOPE_SYSTEM, /* on the pool, other launches and the host's threads as well */
} kernel_scope;

/* What `mma` rounds factors of f32 to. The numbers are those of the binary form. */
typedef enum kernel_precision {
    KERNEL_PRECISION_FULL,
    KERNEL_PRECISION_F16,
    KERNEL_PRECISION_BF16,
    KERNEL_PRECISION_TF32,
} kernel_precision;

#endif
