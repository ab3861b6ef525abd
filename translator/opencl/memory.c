/* Plain loads and stores, of elements and of packs, in each address space. */
#include "translator/opencl/writer.h"

#include "vm/tiles/fragment.h"

/* Access through uchar needs no alignment, and may alias anything. */
static const opencl_template bytewise_load = {
    "load_$T", "$T $F(global const uchar *p) { return as_$T(vload$1(0, p)); }\n"};
static const opencl_template bytewise_store = {
    "store_$T", "void $F(global uchar *p, $T value) { vstore$1(as_uchar$1(value), 0, p); }\n"};

static const opencl_template volatile_load = {
    "load_volatile_$T", "$T $F(volatile global uchar *p) {\n"
                        "    $U bits = 0;\n"
                        "    for (int i = 0; i < $1; i++) bits |= ($U)p[i] << 8 * i;\n"
                        "    return as_$T(bits);\n"
                        "}\n"};
static const opencl_template volatile_store = {
    "store_volatile_$T", "void $F(volatile global uchar *p, $T value) {\n"
                         "    for (int i = 0; i < $1; i++) p[i] = as_$U(value) >> 8 * i;\n"
                         "}\n"};

/* The aligned path is assembly because a compiler would merge the two, and keep the slower. In
 * these, $T$1 is a vector of 16 bytes. */
static const opencl_template pack_load = {
    "load_pack_$Q_$T",
    "uint4 $F($Q uchar *p) {\n"
    "    if ((size_t)p % 16) return as_uint4(vload$1(0, ($Q $T *)p));\n"
    "    uint a, b, c, d;\n"
    "    __asm__ volatile(\"ld.$P.v4.u32 {%0, %1, %2, %3}, [%4];\"\n"
    "                     : \"=r\"(a), \"=r\"(b), \"=r\"(c), \"=r\"(d) : \"l\"(p) : \"memory\");\n"
    "    return (uint4)(a, b, c, d);\n"
    "}\n"};
static const opencl_template pack_store = {
    "store_pack_$Q_$T",
    "void $F($Q uchar *p, uint4 v) {\n"
    "    if ((size_t)p % 16) vstore$1(as_$T$1(v), 0, ($Q $T *)p);\n"
    "    else __asm__ volatile(\"st.$P.v4.u32 [%0], {%1, %2, %3, %4};\"\n"
    "                          :: \"l\"(p), \"r\"(v.x), \"r\"(v.y), \"r\"(v.z), \"r\"(v.w)"
    " : \"memory\");\n"
    "}\n"};

/* Here $T holds both elements, and $2$1 is as many smaller pieces as it has. */
static const opencl_template pair_store = {
    "store_pair_$Q_$2$1",
    "void $F($Q uchar *p, $T v) {\n"
    "    if ((size_t)p % sizeof v) vstore$1(as_$2$1(v), 0, ($Q $2 *)p);\n"
    "    else __asm__ volatile(\"st.$P.b$B [%0], %1;\" :: \"l\"(p), \"$R\"(v) : \"memory\");\n"
    "}\n"};

opencl_term opencl_address_at(opencl_writer *w, ir_value v, uint32_t first, kernel_space space) {
    const vm_variable *array = ir_array(w->f, ir_operand(w->f, v, first));
    opencl_term offset = opencl_operand(w, v, first + 1);
    bool known = array && opencl_is_accessed(array, space);
    w->chooses_arrays[space] |= !known;
    opencl_term data =
        known ? opencl_parameter(w, array - w->kernel->variables.at, "")
              : opencl_format("%s[%s]", opencl_table(space), opencl_operand(w, v, first).text);
    bool seated = space == KERNEL_PRIVATE && opencl_has_seats(w);
    return opencl_format("%s%s + (long)%s", data.text, seated ? " + me * private_size" : "",
                         offset.text);
}

static bool is_aligned(const opencl_writer *w, kernel_space space, kernel_type type) {
    return space != KERNEL_GLOBAL || w->variant & OPENCL_TYPED || kernel_type_size(type) == 1;
}

/* OpenCL 1.2 has no fence that reaches the caches of other groups, so data that an atomic may
 * publish must go past them. */
static bool is_volatile(const opencl_writer *w, ir_value v, kernel_space space) {
    return space == KERNEL_GLOBAL && w->interface->needs & OPENCL_FENCES &&
           !ir_reads_constant_memory(w->f, IR_LOAD, ir_operand(w->f, v, 0));
}

static opencl_term bytewise(opencl_writer *w, const opencl_template *from, kernel_type type) {
    opencl_term size = opencl_format("%zu", kernel_type_size(type));
    return opencl_helper(w, from, (opencl_subject){.type = type, .parts = {size.text}});
}

void opencl_write_load(opencl_writer *w, ir_value v, kernel_space space) {
    kernel_type type = ir_type_of(w->f, v).element;
    const char *name = opencl_type(type);
    opencl_term address = opencl_address(w, v, space), value = opencl_value(w, v);
    bool fresh = is_volatile(w, v, space);
    if (is_aligned(w, space, type))
        opencl_line(w, "%s = *(%s%s %s *)(%s);", value.text, fresh ? "volatile " : "",
                    opencl_space(w, space), name, address.text);
    else
        opencl_line(w, "%s = %s(%s);", value.text,
                    bytewise(w, fresh ? &volatile_load : &bytewise_load, type).text, address.text);
}

void opencl_write_store(opencl_writer *w, ir_value v, kernel_space space) {
    kernel_type type = ir_type_of(w->f, ir_operand(w->f, v, 2)).element;
    opencl_term address = opencl_address(w, v, space), value = opencl_operand(w, v, 2);
    bool fresh = is_volatile(w, v, space);
    if (is_aligned(w, space, type))
        opencl_line(w, "*(%s%s %s *)(%s) = %s;", fresh ? "volatile " : "", opencl_space(w, space),
                    opencl_type(type), address.text, value.text);
    else
        opencl_line(w, "%s(%s, %s);",
                    bytewise(w, fresh ? &volatile_store : &bytewise_store, type).text, address.text,
                    value.text);
}

/* `whole` is the scalar that holds a pair, or 0 for a full pack. */
static opencl_term pack_helper(opencl_writer *w, const opencl_template *from, kernel_space space,
                               ir_type pack, kernel_type whole) {
    kernel_type piece = is_aligned(w, space, pack.element) ? pack.element : KERNEL_U8;
    opencl_term count =
        opencl_format("%zu", pack.lanes * kernel_type_size(pack.element) / kernel_type_size(piece));
    return opencl_helper(
        w, from,
        (opencl_subject){whole ? whole : piece, space, .parts = {count.text, opencl_type(piece)}});
}

void opencl_write_pack_load(opencl_writer *w, ir_value v, kernel_space space) {
    ir_type pack = ir_type_of(w->f, v);
    opencl_line(w, "%s = as_%s%d(%s(%s));", opencl_value(w, v).text, opencl_type(pack.element),
                pack.lanes, pack_helper(w, &pack_load, space, pack, 0).text,
                opencl_address(w, v, space).text);
}

void opencl_write_pack_store(opencl_writer *w, ir_value v, kernel_space space) {
    uint32_t count = ir_at(w->f, v)->count;
    ir_type pack = {ir_type_of(w->f, ir_operand(w->f, v, 2)).element, (uint8_t)(count - 2)};
    size_t bytes = pack.lanes * kernel_type_size(pack.element);
    kernel_type pair = bytes == sizeof(uint32_t)   ? KERNEL_U32
                       : bytes == sizeof(uint64_t) ? KERNEL_U64
                                                   : 0;
    opencl_indent(w);
    fprintf(w->out, "%s(%s, as_%s(((%s%d)(",
            pack_helper(w, pair ? &pair_store : &pack_store, space, pack, pair).text,
            opencl_address(w, v, space).text, pair ? opencl_type(pair) : "uint4",
            opencl_type(pack.element), pack.lanes);
    for (uint32_t i = 2; i < count; i++)
        fprintf(w->out, "%s%s", i > 2 ? ", " : "", opencl_operand(w, v, i).text);
    fputs("))));\n", w->out);
}
