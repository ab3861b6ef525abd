/* Small helpers on top of the public interface. */
#include "tests/forms/common.h"

kernel_module *parse(const char *text) {
    return kernel_module_parse(text, strlen(text), "t.kca");
}

kernel_status status_of(kernel_module *module) {
    kernel_status status = module ? KERNEL_OK : kernel_last_error()->status;
    kernel_module_free(module);
    return status;
}

kernel_module *required(kernel_module *module) {
    CU_assertImplementation(module != NULL, __LINE__, kernel_last_error()->message, __FILE__, "",
                            CU_TRUE);
    return module;
}

bool same_binary(const kernel_module *a, const kernel_module *b) {
    size_t a_size, b_size;
    void *a_data = kernel_module_binary(a, &a_size), *b_data = kernel_module_binary(b, &b_size);
    bool same = a_data && b_data && a_size == b_size && memcmp(a_data, b_data, a_size) == 0;
    free(a_data);
    free(b_data);
    return same;
}

void expect_round_trip(const kernel_module *module) {
    size_t size;
    void *binary = kernel_module_binary(module, &size);
    char *text = kernel_module_text(module, true);
    kernel_module *decoded = required(kernel_module_parse(binary, size, "copy.kcb"));
    kernel_module *assembled = required(parse(text));
    EXPECT(same_binary(module, decoded));
    EXPECT(same_binary(module, assembled));
    kernel_module_free(decoded);
    kernel_module_free(assembled);
    free(binary);
    free(text);
}

kernel_instance *interpreted(kernel_module *module) {
    kernel_instance *kernel = kernel_create(required(module), NULL);
    kernel_module_free(module);
    CU_ASSERT_PTR_NOT_NULL_FATAL(kernel);
    EXPECT_OK(kernel_set_unit(kernel, "vm"));
    return kernel;
}

char *repeat(const char *head, const char *item, int count, const char *tail) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs(head, out);
    for (int i = 0; i < count; i++) {
        for (const char *c = item; *c; c++) {
            if (*c == '%')
                fprintf(out, "%d", i);
            else
                fputc(*c, out);
        }
    }
    fputs(tail, out);
    fclose(out);
    return text;
}

uint64_t random_bits(uint64_t *state) {
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    return *state;
}
