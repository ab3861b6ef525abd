/* Reads and writes .npy: a magic string, a version, a header's length, the header (a Python
 * dictionary with the keys descr, fortran_order and shape) and the elements. */
#include "cli/npy.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "'<' is taken to be native");

#define MAGIC "\x93NUMPY"

enum {
    MAGIC_SIZE = sizeof MAGIC - 1,
    PREFIX_SIZE = MAGIC_SIZE + 4, /* in version 1, which is the one written */
    ALIGNMENT = 64,
    WRITTEN_HEADER_MAX = 256,
    HEADER_MAX = 1 << 20,
    HUGE_PAGE = 2 << 20,
};

/* NumPy has no bf16 of its own, and saves the one of the ml_dtypes package as two raw bytes. */
static const struct {
    const char *code, *name;
} dtypes[] = {
    [KERNEL_BOOL] = {"b1", "bool"},     [KERNEL_I8] = {"i1", "int8"},
    [KERNEL_I16] = {"i2", "int16"},     [KERNEL_I32] = {"i4", "int32"},
    [KERNEL_I64] = {"i8", "int64"},     [KERNEL_U8] = {"u1", "uint8"},
    [KERNEL_U16] = {"u2", "uint16"},    [KERNEL_U32] = {"u4", "uint32"},
    [KERNEL_U64] = {"u8", "uint64"},    [KERNEL_F32] = {"f4", "float32"},
    [KERNEL_F64] = {"f8", "float64"},   [KERNEL_F16] = {"f2", "float16"},
    [KERNEL_BF16] = {"V2", "bfloat16"},
};

typedef struct reader {
    const char *path;
    FILE *file;
    const char *at; /* in the header */
    npy_array *array;
    bool big_endian;
} reader;

const char *npy_type_name(kernel_type type) {
    return dtypes[type].name;
}

npy_text npy_shape_text(const kernel_view *view) {
    npy_text shape = {"("};
    size_t length = 1;
    for (int i = 0; i < view->rank; i++)
        length += (size_t)snprintf(shape.text + length, sizeof shape.text - length, "%s%" PRId64,
                                   i ? ", " : "", view->extent[i]);
    snprintf(shape.text + length, sizeof shape.text - length, "%s", view->rank == 1 ? ",)" : ")");
    return shape;
}

/* Works out the strides and the size from the type, the extents and the order. */
static cli_status lay_out(npy_array *array, const char *name) {
    kernel_view *view = &array->view;
    int64_t size = (int64_t)kernel_type_size(view->type);
    bool empty = false;
    for (int i = 0; i < view->rank; i++) {
        int dimension = array->fortran_order ? i : view->rank - 1 - i;
        view->stride[dimension] = size;
        if (view->extent[dimension] == 0)
            empty = true;
        else if (__builtin_mul_overflow(size, view->extent[dimension], &size))
            return CLI_FAIL("%s: shape %s is too large: its size in bytes overflows", name,
                            npy_shape_text(view).text);
    }
    array->size = empty ? 0 : (size_t)size;
    return CLI_OK;
}

/* Faults on small pages would take longer than reading the file. */
static void advise_huge_pages(char *data, size_t size) {
    size_t head = (0 - (uintptr_t)data) % HUGE_PAGE;
    if (size >= head + HUGE_PAGE)
        madvise(data + head, (size - head) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

static cli_status allocate(npy_array *array, const char *name) {
    array->view.data = calloc(array->size ? array->size : 1, 1);
    if (!array->view.data)
        return CLI_FAIL("%s: not enough memory for shape %s, which takes %zu bytes", name,
                        npy_shape_text(&array->view).text, array->size);
    advise_huge_pages(array->view.data, array->size);
    return CLI_OK;
}

cli_status npy_zeros(npy_array *array, const char *name, kernel_type type, int rank,
                     const int64_t *extent) {
    *array = (npy_array){.view = {.type = type, .rank = rank}};
    memcpy(array->view.extent, extent, (size_t)rank * sizeof *extent);
    cli_status status = lay_out(array, name);
    return status ? status : allocate(array, name);
}

/* ---- The header ---- */

static cli_status damaged(const reader *in, const char *expected) {
    return CLI_FAIL("%s: damaged .npy header: expected %s", in->path, expected);
}

static bool take(reader *in, const char *token) {
    in->at += strspn(in->at, " \t\r\n");
    bool found = strncmp(in->at, token, strlen(token)) == 0;
    in->at += found ? strlen(token) : 0;
    return found;
}

static bool take_string(reader *in, char *text, size_t capacity) {
    if (!take(in, "'") && !take(in, "\""))
        return false;
    size_t length = 0;
    while (isprint((unsigned char)in->at[length]) && in->at[length] != in->at[-1])
        length++;
    if (in->at[length] != in->at[-1])
        return false;
    snprintf(text, capacity, "%.*s", (int)length, in->at);
    in->at += length + 1;
    return true;
}

static const char *describe_foreign_kind(char kind) {
    switch (kind) {
    case 'O': return "Python objects";
    case 'c': return "complex numbers";
    case 'S':
    case 'U': return "strings";
    case 'M':
    case 'm': return "dates or durations";
    default: return "elements";
    }
}

static cli_status parse_dtype(reader *in) {
    if (take(in, "["))
        return CLI_FAIL("%s holds a structured array; save each field in a file of its own",
                        in->path);
    char descr[32];
    if (!take_string(in, descr, sizeof descr))
        return damaged(in, "a dtype such as '<f4'");
    in->big_endian = descr[0] == '>';
    const char *code = descr + strspn(descr, "<>|=");
    for (kernel_type type = KERNEL_BOOL; type <= KERNEL_BF16; type++)
        if (strcmp(code, dtypes[type].code) == 0) {
            in->array->view.type = type;
            return CLI_OK;
        }
    return CLI_FAIL("%s holds %s of dtype '%s'; kernels take bool, integers of 8 to 64 bits, and "
                    "floats of 16 to 64 bits",
                    in->path, describe_foreign_kind(code[0]), descr);
}

static cli_status parse_order(reader *in) {
    in->array->fortran_order = take(in, "True");
    return in->array->fortran_order || take(in, "False") ? CLI_OK : damaged(in, "True or False");
}

static cli_status parse_shape(reader *in) {
    kernel_view *view = &in->array->view;
    if (!take(in, "("))
        return damaged(in, "a shape such as (2, 3)");
    for (view->rank = 0; !take(in, ")"); view->rank++) {
        if (!isdigit((unsigned char)*in->at))
            return damaged(in, "an extent of 0 or more");
        if (view->rank == KERNEL_MAX_RANK)
            return CLI_FAIL("%s has more than %d dimensions, the most that a kernel takes",
                            in->path, KERNEL_MAX_RANK);
        char *end;
        errno = 0;
        view->extent[view->rank] = strtoll(in->at, &end, 10);
        if (errno)
            return CLI_FAIL("%s: the shape is too large: an extent overflows", in->path);
        in->at = end;
        take(in, "L"); /* as Python 2 wrote long integers */
        if (!take(in, ",") && *in->at != ')')
            return damaged(in, "',' or ')' in the shape");
    }
    return CLI_OK;
}

static cli_status parse_header(reader *in) {
    static const struct {
        const char *key;
        cli_status (*parse)(reader *in);
    } fields[] = {{"descr", parse_dtype}, {"fortran_order", parse_order}, {"shape", parse_shape}};
    enum { FIELDS = sizeof fields / sizeof *fields };
    const char *keys = "the keys descr, fortran_order and shape";

    if (!take(in, "{"))
        return damaged(in, "'{'");
    unsigned seen = 0;
    while (!take(in, "}")) {
        char key[32];
        if (!take_string(in, key, sizeof key) || !take(in, ":"))
            return damaged(in, keys);
        unsigned field = 0;
        while (field < FIELDS && strcmp(key, fields[field].key) != 0)
            field++;
        if (field == FIELDS)
            return damaged(in, keys);
        cli_status status = fields[field].parse(in);
        if (status)
            return status;
        seen |= 1U << field;
        if (!take(in, ",") && *in->at != '}')
            return damaged(in, "',' or '}'");
    }
    return seen == (1U << FIELDS) - 1 ? CLI_OK : damaged(in, keys);
}

/* ---- Reading ---- */

static cli_status truncated(const reader *in, const char *part, size_t found, size_t size) {
    return CLI_FAIL("%s is truncated: it has %zu of the %zu bytes of its %s", in->path, found, size,
                    part);
}

static cli_status read_part(reader *in, void *data, size_t size, const char *part) {
    size_t found = fread(data, 1, size, in->file);
    if (ferror(in->file))
        return CLI_FAIL("cannot read %s: %s", in->path, strerror(errno));
    return found == size ? CLI_OK : truncated(in, part, found, size);
}

static cli_status read_header_length(reader *in, uint32_t *length) {
    unsigned char start[MAGIC_SIZE + 2] = {0};
    size_t found = fread(start, 1, sizeof start, in->file);
    if (ferror(in->file))
        return CLI_FAIL("cannot read %s: %s", in->path, strerror(errno));
    if (memcmp(start, "PK", 2) == 0)
        return CLI_FAIL("%s is a .npz archive; unzip it, and name the .npy files inside", in->path);
    if (memcmp(start, MAGIC, found < MAGIC_SIZE ? found : MAGIC_SIZE) != 0)
        return CLI_FAIL("%s is not a .npy file; write one with numpy.save", in->path);
    if (found < sizeof start)
        return truncated(in, "signature", found, sizeof start);
    int major = start[MAGIC_SIZE], minor = start[MAGIC_SIZE + 1];
    if (major < 1 || major > 3 || minor != 0)
        return CLI_FAIL("%s has .npy version %d.%d; versions 1.0, 2.0 and 3.0 can be read",
                        in->path, major, minor);
    *length = 0;
    return read_part(in, length, major == 1 ? 2 : 4, "header's length");
}

static cli_status read_header(reader *in) {
    uint32_t length;
    cli_status status = read_header_length(in, &length);
    if (status)
        return status;
    if (length > HEADER_MAX)
        return damaged(in, "a length of at most 1 MiB");
    char *header = calloc((size_t)length + 1, 1);
    if (!header)
        return CLI_FAIL("out of memory");
    in->at = header;
    status = read_part(in, header, length, "header");
    if (!status)
        status = parse_header(in);
    free(header);
    return status ? status : lay_out(in->array, in->path);
}

static void swap_bytes(npy_array *array) {
    size_t width = kernel_type_size(array->view.type);
    void *start = array->view.data, *end = (char *)start + array->size;
    if (width == sizeof(uint16_t))
        for (uint16_t *at = start; at != end; at++)
            *at = __builtin_bswap16(*at);
    else if (width == sizeof(uint32_t))
        for (uint32_t *at = start; at != end; at++)
            *at = __builtin_bswap32(*at);
    else if (width == sizeof(uint64_t))
        for (uint64_t *at = start; at != end; at++)
            *at = __builtin_bswap64(*at);
}

static cli_status read_elements(reader *in) {
    npy_array *array = in->array;
    /* A short file that claims a huge shape is truncated, not a reason to run out of memory. */
    struct stat file;
    if (fstat(fileno(in->file), &file) == 0 && S_ISREG(file.st_mode)) {
        size_t left = (size_t)(file.st_size - ftello(in->file));
        if (left < array->size)
            return truncated(in, "data", left, array->size);
    }
    cli_status status = allocate(array, in->path);
    if (!status)
        status = read_part(in, array->view.data, array->size, "data");
    if (status)
        return status;
    if (fgetc(in->file) != EOF)
        return CLI_FAIL("%s goes on after the %zu bytes of shape %s; save one array in each file",
                        in->path, array->size, npy_shape_text(&array->view).text);
    if (in->big_endian)
        swap_bytes(array);
    return CLI_OK;
}

cli_status npy_read(npy_array *array, const char *path) {
    *array = (npy_array){0};
    FILE *file = fopen(path, "rb");
    if (!file)
        return CLI_FAIL("cannot read %s: %s", path, strerror(errno));
    reader in = {.path = path, .file = file, .array = array};
    cli_status status = read_header(&in);
    if (!status)
        status = read_elements(&in);
    fclose(file);
    return status;
}

/* ---- Writing ---- */

cli_status npy_write(const npy_array *array, output_file *output) {
    const kernel_view *view = &array->view;
    npy_text shape = npy_shape_text(view);
    char header[WRITTEN_HEADER_MAX] = MAGIC "\1";
    bool ordered = kernel_type_size(view->type) > 1 && view->type != KERNEL_BF16;
    size_t used = PREFIX_SIZE;
    used += (size_t)snprintf(header + used, sizeof header - used,
                             "{'descr': '%c%s', 'fortran_order': %s, 'shape': %s, }",
                             ordered ? '<' : '|', dtypes[view->type].code,
                             array->fortran_order ? "True" : "False", shape.text);
    size_t size = (used / ALIGNMENT + 1) * ALIGNMENT;
    memset(header + used, ' ', size - used);
    header[size - 1] = '\n';
    uint16_t length = (uint16_t)(size - PREFIX_SIZE);
    memcpy(header + PREFIX_SIZE - sizeof length, &length, sizeof length);
    return output_write(output, header, size, view->data, array->size);
}
