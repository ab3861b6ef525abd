/* The rules of Python and of Lua. */
#include "kernelcast_typing.h"

const kernel_rules *kernel_python_rules(void) {
    static const kernel_rules rules = {
        .negative_indices = true,
        .reads =
            {
                [KERNEL_BOOL] = {KERNEL_BOOL, false},
                [KERNEL_I8] = {KERNEL_I64, true},
                [KERNEL_I16] = {KERNEL_I64, true},
                [KERNEL_I32] = {KERNEL_I64, true},
                [KERNEL_I64] = {KERNEL_I64, true},
                [KERNEL_U8] = {KERNEL_I64, true},
                [KERNEL_U16] = {KERNEL_I64, true},
                [KERNEL_U32] = {KERNEL_U32, false},
                [KERNEL_U64] = {KERNEL_U64, false},
                [KERNEL_F32] = {KERNEL_F32, false},
                [KERNEL_F64] = {KERNEL_F64, false},
            },
        .none = "None",
        .truth = {"False", "True"},
        .boolean = "bool",
        .integer = "int",
        .real = "float",
        .tuple = "tuple",
        .separator = " ",
        .spelling = {"+",  "-", "*",  "/", "//", "%",  "**", "&", "|", "^", "<<",  ">>", "==",
                     "!=", "<", "<=", ">", ">=", "is", "in", "-", "+", "~", "not", "len"},
        .value_error = "ValueError",
        .overflow_error = "OverflowError",
        .index_error = "IndexError",
        .type_error = "TypeError",
        .unset_error = "UnboundLocalError",
    };
    return &rules;
}

const kernel_rules *kernel_lua_rules(void) {
    static const kernel_rules rules = {
        .origin = 1,
        .multiple_results = true,
        .numbers_are_true = true,
        .strict_bools = true,
        .reads =
            {
                [KERNEL_BOOL] = {KERNEL_BOOL, true},
                [KERNEL_I8] = {KERNEL_I64, true},
                [KERNEL_I16] = {KERNEL_I64, true},
                [KERNEL_I32] = {KERNEL_I64, true},
                [KERNEL_I64] = {KERNEL_I64, true},
                [KERNEL_U8] = {KERNEL_I64, true},
                [KERNEL_U16] = {KERNEL_I64, true},
                [KERNEL_U32] = {KERNEL_I64, true},
                [KERNEL_U64] = {KERNEL_I64, true},
                [KERNEL_F32] = {KERNEL_F64, true},
                [KERNEL_F64] = {KERNEL_F64, true},
            },
        .whole_floats = true,
        .float_power = true,
        .logical_shifts = true,
        .plain_floors = true,
        .fields_are_items = true,
        .short_type_names = true,
        .none = "nil",
        .truth = {"false", "true"},
        .boolean = "boolean",
        .integer = "integer",
        .real = "float",
        .tuple = "table",
        .separator = "\t",
        .spelling = {"+",  "-", "*",  "/", "//", "%",  "^",  "&", "|", "~", "<<",  ">>", "==",
                     "~=", "<", "<=", ">", ">=", "==", "in", "-", "+", "~", "not", "#"},
        .value_error = "error",
        .overflow_error = "error",
        .index_error = "error",
        .type_error = "error",
        .unset_error = "error",
    };
    return &rules;
}
