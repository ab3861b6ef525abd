/* Short strides, and the group of a kernel that cooperates, are always assumed. Small integers and
 * extents are only while they have never been seen to change, and larger ones are taken to keep to
 * some number of bits. */
#include "scheduler/assumptions.h"

#include "fallback/jit.h"

enum {
    SHORT_STRIDE = 16, /* elements */
    SMALL_VALUE = 32,
    FEW_VARIANTS = 3,
    LARGE_RANGE = 4096, /* work-items */
};

/* The bits of numbers whose product fits an i32, whose offset does, or that do themselves. */
enum { FACTOR, INDEX, WHOLE };
static const int lengths[] = {[FACTOR] = 15, [INDEX] = 28, [WHOLE] = 31};

/* A launch, and those before it. */
typedef struct history {
    const uint64_t *words;
    const precedents *earlier;
} history;

static bool is_within(uint64_t word, uint64_t bound) {
    return word + bound <= 2 * bound;
}

static bool is_short_stride(const vm_variable *array, uint64_t stride) {
    return is_within(stride, SHORT_STRIDE * kernel_type_size(array->type.element));
}

static bool has_been_stable(const history *h, uint32_t word) {
    for (int i = 0; i < h->earlier->count; i++)
        if (h->earlier->words[i][word] != h->words[word])
            return false;
    return true;
}

/* The leading zeros of the first length, from `shortest` on, that the word has always kept to. */
static uint64_t leading_zeros(const history *h, uint32_t word, int shortest) {
    uint64_t seen = h->words[word];
    for (int i = 0; i < h->earlier->count; i++)
        seen |= h->earlier->words[i][word];
    bool stable = has_been_stable(h, word);
    for (int i = stable ? shortest : INDEX; i <= (stable ? WHOLE : INDEX); i++)
        if (!(seen >> lengths[i]))
            return UINT64_MAX << lengths[i];
    return 0;
}

/* The number of items is what changes most, and is seldom multiplied by anything. */
static uint64_t fixed_bits(const history *h, uint32_t word, bool known) {
    return known ? UINT64_MAX
                 : leading_zeros(h, word,
                                 h->words[word] == vm_range_items(h->words) ? INDEX : FACTOR);
}

static uint64_t fixed_if_small(const history *h, uint32_t word, kernel_type type) {
    return fixed_bits(h, word,
                      is_within(vm_extend(type, h->words[word]), SMALL_VALUE) &&
                          has_been_stable(h, word));
}

/* Such as the channels of an image. A range that is small altogether is more likely to be growing.
 */
static bool is_lastingly_short(const history *h, uint32_t size) {
    return h->words[size] < JIT_LONG_AXIS && vm_range_items(h->words) >= LARGE_RANGE &&
           (h->earlier->count < FEW_VARIANTS || has_been_stable(h, size));
}

void assumptions_choose(const vm_function *kernel, const precedents *earlier, const uint64_t *words,
                        uint64_t *fixed) {
    const history *h = &(history){words, earlier};
    for (uint32_t a = 0; a < KERNEL_MAX_AXES; a++) {
        uint32_t offset = VM_WORD_OFFSET + a, size = VM_WORD_SIZE + a, group = VM_WORD_GROUP + a;
        fixed[offset] = fixed_if_small(h, offset, KERNEL_I64);
        fixed[size] = fixed_bits(h, size, words[size] == 1 || is_lastingly_short(h, size));
        if (kernel->features & VM_COOPERATES ||
            (kernel->features & VM_USES_GROUPS && has_been_stable(h, group)))
            fixed[group] = UINT64_MAX;
    }
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const vm_variable *p = &kernel->variables.at[i];
        if (!p->type.rank && !vm_is_float(p->type.element))
            fixed[p->word] = fixed_if_small(h, p->word, p->type.element);
        for (int d = 0; d < p->type.rank; d++) {
            uint32_t extent = vm_extent_word(p, d), stride = vm_stride_word(p, d);
            fixed[extent] = fixed_if_small(h, extent, KERNEL_I64);
            fixed[stride] = fixed_bits(h, stride, is_short_stride(p, words[stride]));
        }
    }
}

void assumptions_choose_few(const vm_function *kernel, const precedents *earlier,
                            const uint64_t *words, uint64_t *fixed) {
    const history *h = &(history){words, earlier};
    for (uint32_t a = 0; a < KERNEL_MAX_AXES; a++) {
        uint32_t offset = VM_WORD_OFFSET + a, size = VM_WORD_SIZE + a;
        bool from_zero = words[offset] == 0 && has_been_stable(h, offset);
        bool unused = a > 0 && words[size] == 1 && has_been_stable(h, size);
        fixed[offset] = from_zero ? UINT64_MAX : leading_zeros(h, offset, INDEX);
        fixed[size] = unused ? UINT64_MAX : leading_zeros(h, size, INDEX);
    }
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const vm_variable *p = &kernel->variables.at[i];
        for (int d = 0; d < p->type.rank; d++)
            fixed[vm_extent_word(p, d)] = leading_zeros(h, vm_extent_word(p, d), INDEX);
    }
}

bool assumptions_know_strides(const vm_function *kernel, const ir_assumptions *assumed,
                              const uint64_t *words) {
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const vm_variable *array = &kernel->variables.at[i];
        for (uint32_t w = vm_stride_word(array, 0); w < vm_stride_word(array, array->type.rank);
             w++)
            if (!ir_is_known(assumed, w) && is_short_stride(array, words[w]))
                return false;
    }
    return true;
}
