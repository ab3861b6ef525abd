/* The functions and macros that precede the kernel, each written out when it is first needed. */
#include "translator/opencl/writer.h"

#include <string.h>

static const char *placeholder(const opencl_subject *s, char letter) {
    static const char *const parameters[] = {"", ", $T value", ", $T expected, $T value"};
    static const char *const arguments[] = {"", ", value", ", expected, value"};
    bool wide = kernel_type_size(s->type) == sizeof(uint64_t);
    switch (letter) {
    case 'T': return opencl_type(s->type);
    case 'S': return opencl_signed_type(s->type);
    case 'U': return opencl_type(vm_unsigned(s->type));
    case 'N': return kernel_type_name(s->type);
    case 'Q': return s->space == KERNEL_LOCAL ? "local" : "global";
    case 'O': return strchr(vm_opcodes[s->op].name, '_') + 1;
    case 'V': return parameters[vm_atomic_arity(s->op)];
    case 'W': return arguments[vm_atomic_arity(s->op)];
    case 'A': return wide ? "atom" : "atomic";
    case 'B': return wide ? "64" : "32";
    case 'R': return wide ? "l" : "r";
    case 'P': return s->space == KERNEL_LOCAL ? "shared" : "global";
    default: return s->parts[letter - '1'];
    }
}

/* Appends as much of the expansion as fits. */
static void expand(char *text, size_t size, const char *pattern, const opencl_subject *s,
                   const char *name) {
    for (const char *c = pattern; *c;) {
        size_t plain = strcspn(c, "$");
        text_append(text, size, "%.*s", (int)plain, c);
        c += plain;
        if (*c) {
            expand(text, size, c[1] == 'F' ? name : placeholder(s, c[1]), s, name);
            c += 2;
        }
    }
}

opencl_term opencl_helper(opencl_writer *w, const opencl_template *from, opencl_subject subject) {
    opencl_term name = {""};
    expand(name.text, sizeof name.text, from->name, &subject, "");
    for (uint32_t i = 0; i < w->defined.count; i++)
        if (strcmp(w->defined.at[i].text, name.text) == 0)
            return name;
    (void)VECTOR_PUSH(&w->f->context->memory, &w->defined, name);
    char text[1024] = "";
    expand(text, sizeof text, from->text, &subject, name.text);
    fprintf(w->helpers, "\n%s", text);
    return name;
}
