/* Matches the words of `run` to parameters, decides which files are read and which written, and
 * sees to it that no input is replaced without --overwrite. */
#include "cli/arguments.h"

#include "cli/values.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* ---- Matching words to parameters ---- */

/* As the text form spells it: "f32", "f32[,]" or "local f32[]". */
static npy_text type_text(const kernel_parameter *parameter) {
    npy_text type;
    const char *name = kernel_type_name(parameter->type);
    if (parameter->rank == 0)
        snprintf(type.text, sizeof type.text, "%s", name);
    else
        snprintf(type.text, sizeof type.text, "%s%s[%.*s]", parameter->local ? "local " : "", name,
                 parameter->rank - 1, ",,,,,");
    return type;
}

/* Whether the parameter is an array that comes from a file or goes to one. */
static bool is_global(const kernel_parameter *parameter) {
    return parameter->rank && !parameter->local;
}

static cli_status show_parameters(const argument_list *list) {
    fputs(list->count ? "The kernel's parameters are:\n" : "The kernel has no parameters.\n",
          stderr);
    for (int i = 0; i < list->count; i++) {
        static const char *const roles[2][2] = {{"", " (output)"},
                                                {" (input)", " (input and output)"}};
        const kernel_parameter *parameter = &list->items[i].parameter;
        fprintf(stderr, "  %s: %s%s\n", parameter->name, type_text(parameter).text,
                is_global(parameter) ? roles[parameter->read][parameter->written] : "");
    }
    return CLI_USAGE;
}

static cli_status list_parameters(argument_list *list, const kernel_instance *kernel) {
    kernel_parameter parameter;
    int count = 0;
    while (kernel_get_parameter(kernel, count, &parameter))
        count++;
    list->items = calloc((size_t)count + 1, sizeof *list->items);
    if (!list->items)
        return CLI_FAIL("out of memory");
    for (list->count = 0; list->count < count; list->count++)
        kernel_get_parameter(kernel, list->count, &list->items[list->count].parameter);
    return CLI_OK;
}

static argument *find(const argument_list *list, const char *name, size_t length) {
    for (int i = 0; i < list->count; i++) {
        const char *candidate = list->items[i].parameter.name;
        if (strlen(candidate) == length && strncmp(candidate, name, length) == 0)
            return &list->items[i];
    }
    return NULL;
}

/* Records NAME=TEXT, which came after the option `letter`, or alone if that is 0. */
static cli_status match(argument_list *list, int letter, const char *word) {
    size_t length = strcspn(word, "=");
    if (!word[length] || !word[length + 1]) {
        cli_say("'%s' should be NAME=%s", word,
                letter == OPTION_SHAPE ? "SHAPE" : "FILE.npy, or NAME=VALUE for a scalar");
        return show_parameters(list);
    }
    argument *item = find(list, word, length);
    if (!item) {
        cli_say("the kernel has no parameter '%.*s'", (int)length, word);
        return show_parameters(list);
    }
    const char *name = item->parameter.name;
    if (letter && item->parameter.rank == 0)
        return CLI_MISUSE("'%s' is a scalar; --out and --shape are for arrays", name);
    if (letter && item->parameter.local)
        return CLI_MISUSE("'%s' is a local array, which has no file; give just %s=SIZE", name,
                          name);
    const char **slot = &item->value;
    if (letter)
        slot = letter == OPTION_OUT ? &item->out : &item->shape;
    if (*slot)
        return CLI_MISUSE("'%s' is given twice: as %s and as %s", name, *slot, word + length + 1);
    *slot = word + length + 1;
    return CLI_OK;
}

static cli_status match_all(argument_list *list, const cli_line *line) {
    cli_status status = CLI_OK;
    for (int i = 1; i < line->operand_count && !status; i++)
        status = match(list, 0, line->operands[i]);
    for (int i = 0; i < line->option_count && !status; i++) {
        cli_option option = line->options[i];
        if (option.letter == OPTION_OUT || option.letter == OPTION_SHAPE)
            status = match(list, option.letter, option.value);
    }
    for (int i = 0; i < list->count && !status; i++) {
        const argument *item = &list->items[i];
        if (!item->value && !item->out && !item->shape) {
            const char *name = item->parameter.name;
            cli_say("'%s' is missing; add %s=%s", name, name,
                    item->parameter.local  ? "SIZE"
                    : item->parameter.rank ? "FILE.npy"
                                           : "VALUE");
            status = show_parameters(list);
        }
    }
    return status;
}

/* ---- Choosing files ---- */

static bool is_absent(const char *path) {
    return access(path, F_OK) != 0 && errno == ENOENT;
}

/* A file that exists is an input even to a kernel that never loads from it, since that kernel may
 * store to only part of it. */
static bool starts_from_file(const argument *item) {
    if (!item->value || item->out || !item->parameter.written)
        return item->value != NULL;
    if (output_is_stream(item->value))
        return item->parameter.read;
    return !is_absent(item->value);
}

static bool is_updated_in_place(const argument *item) {
    return item->source && output_same_file(item->source, item->destination);
}

static cli_status choose_files(argument *item) {
    const kernel_parameter *parameter = &item->parameter;
    const char *name = parameter->name;
    if (parameter->local)
        return CLI_OK;
    if (parameter->rank == 0) {
        item->source = values_is_file(item->value) ? item->value : NULL;
        return CLI_OK;
    }
    if (!parameter->written && (item->out || (item->shape && item->value)))
        return CLI_MISUSE("the kernel never writes '%s'; give just %s=FILE.npy", name, name);
    if (item->value && item->shape && item->out)
        return CLI_MISUSE("'%s' starts either from %s or as zeros of --shape, not both", name,
                          item->value);
    item->source = starts_from_file(item) ? item->value : NULL;
    if (parameter->read && item->value && !item->source && !item->shape)
        return CLI_FAIL("the kernel reads '%s', but %s does not exist; to start from zeros, add "
                        "--shape %s=SIZE",
                        name, item->value, name);
    if (parameter->written)
        item->destination = item->out ? item->out : item->value;
    if (parameter->written && !parameter->read && !item->destination)
        return CLI_MISUSE("the output '%s' has no file; add %s=FILE.npy", name, name);
    return CLI_OK;
}

/* Another argument that starts from the file that `item` is to be written to, or NULL. */
static const argument *find_reader(const argument_list *list, const argument *item) {
    for (const argument *other = list->items; other < list->items + list->count; other++)
        if (other != item && other->source && output_same_file(item->destination, other->source))
            return other;
    return NULL;
}

static void explain_starting_afresh(const argument *item) {
    fprintf(stderr, "  to replace it with a new array, write  --out %s=%s  in place of  %s=%s\n",
            item->parameter.name, item->source, item->parameter.name, item->source);
}

static cli_status refuse_to_update(const argument *item, bool has_other_reader) {
    const char *name = item->parameter.name;
    cli_say("the kernel writes '%s', and %s exists, so it is an input; choose one of:", name,
            item->source);
    const char *action = item->shape ? "drop --shape and add" : "add";
    fprintf(stderr,
            "  to save the result elsewhere, %s  --out %s=OTHER.npy\n"
            "  to update the file in place, %s  --overwrite\n",
            action, name, action);
    if (!has_other_reader)
        explain_starting_afresh(item);
    return CLI_FAILURE;
}

static cli_status check_destination(const argument_list *list, const argument *item,
                                    const cli_line *line) {
    const char *name = item->parameter.name, *path = item->destination;
    if (output_same_file(path, line->operands[0]))
        return CLI_FAIL("writing '%s' to %s would replace the module; name another file", name,
                        path);
    if (is_absent(path) && !values_is_file(path))
        return CLI_MISUSE("'%s' is %s, and takes a .npy file or a device such as /dev/stdout, "
                          "not '%s'",
                          name, type_text(&item->parameter).text, path);
    if (item->source && !item->out && output_is_stream(path))
        return CLI_MISUSE("the kernel reads and writes '%s', and %s cannot be updated in place; "
                          "say where the result goes with --out %s=FILE",
                          name, path, name);
    const argument *reader = find_reader(list, item);
    if (is_updated_in_place(item))
        return cli_value(line, OPTION_OVERWRITE) && !item->shape
                   ? CLI_OK
                   : refuse_to_update(item, reader != NULL);
    if (reader)
        return CLI_FAIL("writing '%s' to %s would replace the input %s=%s; name another file", name,
                        path, reader->parameter.name, reader->source);
    return CLI_OK;
}

static cli_status prepare_output(const argument_list *list, argument *item, const cli_line *line) {
    cli_status status = check_destination(list, item, line);
    if (!status)
        status = output_prepare(&item->output, item->destination);
    for (const argument *other = list->items; other < item && !status; other++)
        if (output_collides(&item->output, &other->output))
            status = CLI_FAIL("'%s' and '%s' would both be written to %s; give each its own file",
                              other->parameter.name, item->parameter.name, item->destination);
    return status;
}

/* ---- Making arrays ---- */

static cli_status load_array(argument *item) {
    const kernel_parameter *parameter = &item->parameter;
    if (is_absent(item->source) && !values_is_file(item->source))
        return CLI_MISUSE("'%s' is %s, and takes a .npy file; there is no file '%s'",
                          parameter->name, type_text(parameter).text, item->source);
    cli_status status = npy_read(&item->array, item->source);
    if (status)
        return status;
    const kernel_view *view = &item->array.view;
    if (view->type != parameter->type)
        return CLI_FAIL("%s holds %s, but '%s' is %s; convert it with astype('%s')", item->source,
                        npy_type_name(view->type), parameter->name, type_text(parameter).text,
                        npy_type_name(parameter->type));
    if (item->flat && item->array.fortran_order && view->rank > 1)
        return CLI_FAIL("%s is in Fortran order, and --flat needs C order; convert it with "
                        "numpy.ascontiguousarray",
                        item->source);
    if (!item->flat && view->rank != parameter->rank)
        return CLI_FAIL("%s has shape %s, of rank %d, but '%s' is %s, of rank %d%s", item->source,
                        npy_shape_text(view).text, view->rank, parameter->name,
                        type_text(parameter).text, parameter->rank,
                        parameter->rank == 1 ? "; --flat passes its elements as one row" : "");
    return CLI_OK;
}

/* Axis 0 goes with the last dimension, so that a range of WIDTHxHEIGHT gives rows of pixels. This
 * gives the rank, or 0. */
static int shape_from_range(const kernel_range *range, int64_t *extent) {
    for (int axis = 0; axis < range->axes; axis++) {
        if (range->offset[axis] != 0)
            return 0;
        extent[range->axes - 1 - axis] = range->size[axis];
    }
    return range->axes;
}

static cli_status create_array(argument *item, const kernel_range *range) {
    const kernel_parameter *parameter = &item->parameter;
    const char *name = parameter->name;
    int64_t extent[KERNEL_MAX_RANK];
    int rank = item->shape ? values_parse_sizes(item->shape, 0, KERNEL_MAX_RANK, extent)
                           : shape_from_range(range, extent);
    if (item->flat ? rank > 0 : rank == parameter->rank)
        return npy_zeros(&item->array, name, parameter->type, rank, extent);
    return CLI_MISUSE(
        "'%s' is %s, and %s; give one as in --shape %s=%.*s", name, type_text(parameter).text,
        item->shape ? "that is not a shape for it" : "its shape does not follow from this range",
        name, 2 * parameter->rank - 1, "2x3x4x5x6x7");
}

static cli_status bind_local(const argument *item, kernel_instance *kernel) {
    const kernel_parameter *parameter = &item->parameter;
    const char *name = parameter->name;
    int rank = parameter->rank;
    int64_t extent[KERNEL_MAX_RANK];
    if (values_parse_sizes(item->value, 0, rank, extent) != rank)
        return CLI_MISUSE("'%s' is %s, and takes a size such as %s=%.*s, not '%s'", name,
                          type_text(parameter).text, name, 2 * rank - 1, "8x4x2x2x2x2",
                          item->value);
    return kernel_bind_local(kernel, name, rank, extent) ? cli_library_error() : CLI_OK;
}

static kernel_view view_to_bind(const argument *item) {
    const kernel_view *view = &item->array.view;
    int64_t count = (int64_t)(item->array.size / kernel_type_size(view->type));
    return item->flat ? kernel_view_1d(view->type, view->data, count) : *view;
}

static cli_status bind(argument *item, kernel_instance *kernel, const kernel_range *range) {
    if (item->parameter.local)
        return bind_local(item, kernel);
    if (item->parameter.rank == 0)
        return values_bind_scalar(kernel, &item->parameter, item->value);
    cli_status status = item->source ? load_array(item) : create_array(item, range);
    if (status && item->source && item->parameter.written && !item->parameter.read)
        cli_say("the kernel only stores to '%s'; to start it as zeros, give just --out %s=%s",
                item->parameter.name, item->parameter.name, item->destination);
    if (!status && kernel_bind_array(kernel, item->parameter.name, view_to_bind(item)))
        status = cli_library_error();
    return status;
}

cli_status arguments_bind(argument_list *list, kernel_instance *kernel, const cli_line *line,
                          const kernel_range *range) {
    cli_status status = list_parameters(list, kernel);
    if (!status)
        status = match_all(list, line);
    for (int i = 0; i < list->count && !status; i++)
        status = choose_files(&list->items[i]);
    for (int i = 0; i < list->count && !status; i++)
        if (list->items[i].destination)
            status = prepare_output(list, &list->items[i], line);
    for (int i = 0; i < list->count && !status; i++) {
        argument *item = &list->items[i];
        item->flat = item->parameter.rank == 1 && cli_value(line, OPTION_FLAT);
        status = bind(item, kernel, range);
    }
    return status;
}

/* ---- After the launch ---- */

cli_status arguments_write(argument_list *list) {
    cli_status status = CLI_OK;
    for (int i = 0; i < list->count && !status; i++)
        if (list->items[i].destination)
            status = npy_write(&list->items[i].array, &list->items[i].output);
    return status;
}

cli_status arguments_commit(argument_list *list, bool quiet) {
    for (int i = 0; i < list->count; i++) {
        argument *item = &list->items[i];
        if (!item->destination)
            continue;
        bool in_place = is_updated_in_place(item); /* before the commit parts hard links */
        if (output_commit(&item->output))
            return CLI_FAILURE;
        if (!quiet)
            cli_say("%s '%s' %s %s: %s %s%s", in_place ? "updated" : "wrote", item->parameter.name,
                    in_place ? "in" : "to", item->destination, npy_type_name(item->parameter.type),
                    npy_shape_text(&item->array.view).text,
                    item->parameter.read && !item->source ? ", which started as zeros" : "");
    }
    return CLI_OK;
}

void arguments_explain_shapes(const argument_list *list) {
    for (int i = 0; i < list->count; i++) {
        const argument *item = &list->items[i];
        if (is_global(&item->parameter) && !item->source && !item->shape)
            cli_say(
                "note: '%s' took the shape %s from the range; --shape %s=SHAPE gives it another",
                item->parameter.name, npy_shape_text(&item->array.view).text, item->parameter.name);
    }
}

void arguments_free(argument_list *list) {
    for (int i = 0; i < list->count; i++) {
        output_discard(&list->items[i].output);
        free(list->items[i].array.view.data);
    }
    free(list->items);
}
