/* The assembler of CUDA 13.0 computes a signed 16-bit negation or magnitude in 32 bits, and takes
 * the result to fit 16, so -32768 gives 32768 to whatever widens, shifts or compares it. It does
 * the same for a subtraction from 0. No spelling in OpenCL C is safe, since the compiler finds
 * these operations in other arithmetic, and narrows wider ones to them. */
#include "scheduler/opencl/repair.h"

#include "support/gather.h"
#include "translator/opencl/emit.h"

#include <string.h>

enum { NAME_LENGTH = sizeof "neg" - 1, OPCODE_LENGTH = sizeof "neg.s16" - 1 };

static bool is_at(const char *text, const char *opcode) {
    return strncmp(text, opcode, OPCODE_LENGTH) == 0;
}

/* The opcode of the next instruction that may go wrong, or NULL. */
static const char *find_fault(const char *ptx) {
    for (const char *type = ptx; (type = strstr(type, ".s16")); type++) {
        const char *at = type - ptx < NAME_LENGTH ? type : type - NAME_LENGTH;
        if (is_at(at, "neg.s16") || is_at(at, "abs.s16") || is_at(at, "sub.s16"))
            return at;
    }
    return NULL;
}

bool repair_is_needed(const char *ptx) {
    return find_fault(ptx) || strstr(ptx, OPENCL_DORMANT);
}

/* An unsigned subtraction wraps, and so does a conversion from 32 bits. The compiler predicates
 * only branches, so one instruction may become several. Gives what is left of the text. */
static const char *write_remedy(FILE *out, const char *fault) {
    const char *to = fault + OPCODE_LENGTH, *from = to + strcspn(to, ",");
    const char *end = from + strcspn(from, ";");
    int to_length = (int)(from - to), from_length = (int)(end - from);
    if (is_at(fault, "abs.s16"))
        fprintf(out,
                "{ .reg .s32 wide; cvt.s32.s16 wide%.*s; abs.s32 wide, wide; "
                "cvt.s16.s32%.*s, wide; }",
                from_length, from, to_length, to);
    else
        fprintf(out, "sub.u16%.*s%s%.*s;", to_length, to, is_at(fault, "neg.s16") ? ", 0" : "",
                from_length, from);
    return end + (*end == ';');
}

/* Copies the text up to the end of its target, which dormant code makes a special one. */
static const char *write_target(FILE *out, const char *ptx) {
    static const char usual[] = ".target sm_90";
    const char *target = strstr(ptx, usual);
    if (!target || !strstr(ptx, OPENCL_DORMANT))
        return ptx;
    const char *end = target + strlen(usual);
    fprintf(out, "%.*s%s", (int)(end - ptx), ptx, *end == 'a' ? "" : "a");
    return end;
}

char *repair_ptx(const char *ptx) {
    gathering repaired;
    if (gather_begin(&repaired)) {
        ptx = write_target(repaired.out, ptx);
        for (const char *fault; (fault = find_fault(ptx));) {
            fwrite(ptx, 1, (size_t)(fault - ptx), repaired.out);
            ptx = write_remedy(repaired.out, fault);
        }
        fputs(ptx, repaired.out);
    }
    char *text = gather_end(&repaired);
    for (char *comment = text; comment && (comment = strstr(comment, OPENCL_DORMANT));)
        memset(comment, ' ', strlen(OPENCL_DORMANT));
    return text;
}
