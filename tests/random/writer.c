/* The generator's text, variables and digest. */
#include "tests/random/writer.h"

#include "tests/random/draft.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

void write_words(writer *w, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputc(DRAFT_SPACE, w->out);
    vfprintf(w->out, format, arguments);
    va_end(arguments);
}

void write_newline(writer *w) {
    /* The words that follow bring the last space. */
    fprintf(w->out, "\n%*s", 4 * w->indent - 1, "");
}

void writer_open_part(writer *w) {
    fputc(DRAFT_OPEN, w->out);
}

void writer_close_part(writer *w, kernel_type type) {
    fputc(DRAFT_OR, w->out);
    if (type)
        write_constant(w, type, vm_is_float(type) ? vm_float_bits(type, 1) : 1);
    fputc(DRAFT_CLOSE, w->out);
}

void writer_close_part_with(writer *w, const char *instead) {
    fprintf(w->out, "%c %s%c", DRAFT_OR, instead, DRAFT_CLOSE);
}

bool writer_percent(writer *w, int percent) {
    return chance_percent(&w->random, percent);
}

int writer_between(writer *w, int least, int most) {
    return chance_between(&w->random, least, most);
}

static void note(writer *w, kernel_op op, vm_type type, kernel_type to) {
    w->covered->seen[op][type.rank ? COVERAGE_UNTYPED : type.element][to] = true;
}

void write_op(writer *w, kernel_op op, vm_type type, kernel_type to) {
    note(w, op, type, to);
    write_words(w, "%s", vm_opcodes[op].name);
    if (to)
        write_words(w, "%s", kernel_type_name(to));
}

void write_scalar_op(writer *w, kernel_op op, kernel_type type) {
    write_op(w, op, vm_scalar(type), 0);
}

void write_convert(writer *w, kernel_type from, kernel_type to) {
    if (from != to)
        write_op(w, KERNEL_OP_CONVERT, vm_scalar(from), to);
}

void write_constant(writer *w, kernel_type type, uint64_t bits) {
    note(w, KERNEL_OP_CONST, vm_scalar(type), 0);
    const char *suffix = type == KERNEL_I64 ? "" : kernel_type_name(type);
    if (type == KERNEL_BOOL)
        write_words(w, bits ? "true" : "false");
    else if (vm_is_signed(type))
        write_words(w, "%" PRId64 "%s", vm_extend(type, vm_wrap(type, bits)), suffix);
    else if (vm_is_integer(type))
        write_words(w, "%" PRIu64 "%s", vm_wrap(type, bits), suffix);
    else if (isnan(vm_float_value(type, bits)))
        write_words(w, "nan%s", suffix);
    else
        write_words(w, "%.*g%s", type == KERNEL_F32 ? 9 : 17, vm_float_value(type, bits), suffix);
}

void write_get(writer *w, const variable *source) {
    note(w, KERNEL_OP_GET, source->type, 0);
    write_words(w, "$%s", source->name);
}

void write_set(writer *w, const variable *target) {
    note(w, KERNEL_OP_SET, target->type, 0);
    write_words(w, "set $%s", target->name);
}

variable write_variable(writer *w, const char *prefix, vm_type type) {
    variable declared = {.type = type, .varies = w->here.varies};
    snprintf(declared.name, sizeof declared.name, "%s%d", prefix, ++w->names);
    write_words(w, "var %s: %s", declared.name, vm_name_type(type).text);
    return declared;
}

variable *writer_share(writer *w, variable shared) {
    if (w->here.variable_count == WRITER_VARIABLES)
        return NULL;
    w->here.variables[w->here.variable_count] = shared;
    return &w->here.variables[w->here.variable_count++];
}

variable *writer_find(writer *w, writer_filter *fits, variable wanted) {
    variable *found = NULL;
    for (int i = 0, matches = 0; i < w->here.variable_count; i++)
        if (fits(w, &w->here.variables[i], &wanted) && chance_below(&w->random, ++matches) == 0)
            found = &w->here.variables[i];
    return found;
}

kernel_type writer_type(writer *w) {
    if (w->here.variable_count && writer_percent(w, 60)) {
        int index = chance_below(&w->random, w->here.variable_count);
        kernel_type used = w->here.variables[index].type.element;
        return vm_is_scalar(used) ? used : KERNEL_F32;
    }
    if (writer_percent(w, 20))
        return writer_between(w, KERNEL_F32, KERNEL_F64);
    return writer_between(w, KERNEL_BOOL, KERNEL_F64);
}

unsigned writer_axes(writer *w) {
    unsigned all = plan_all_axes(w->kernel);
    return writer_percent(w, 50) ? all : all & (unsigned)chance_next(&w->random);
}

bounds writer_confine(writer *w) {
    bounds before = w->here.jumps;
    w->here.jumps = (bounds){.floor = w->here.depth, .holding = true};
    return before;
}

void write_canonical(writer *w, kernel_type type) {
    if (vm_is_float(type))
        write_words(w, "call canonical_%s", kernel_type_name(type));
}

void write_mix(writer *w, kernel_type type) {
    write_canonical(w, type);
    if (vm_is_float(type)) {
        write_words(w, "bitcast %s", kernel_type_name(vm_unsigned(type)));
        type = vm_unsigned(type);
    }
    write_convert(w, type, KERNEL_U64);
    write_words(w, "$h call mix set $h");
}

void write_observe(writer *w, kernel_type type) {
    writer_open_part(w);
    write_scalar_op(w, KERNEL_OP_DUP, type);
    write_mix(w, type);
    writer_close_part(w, 0);
}
