/* kernelcast asm, dis and translate: each writes a module in another form. */
#include "cli/cli.h"
#include "cli/output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_standard_output(const char *path) {
    return !path || strcmp(path, "-") == 0;
}

/* Writes and frees what the library made from `source`; NULL data is the library's failure. */
static cli_status deliver(void *data, size_t size, const char *source, const char *path) {
    if (!data)
        return cli_library_error();
    cli_status status = CLI_OK;
    if (is_standard_output(path)) {
        fwrite(data, 1, size, stdout);
    } else if (output_same_file(source, path)) {
        status = CLI_FAIL("%s is the input; name another file with -o", path);
    } else {
        output_file output;
        status = output_prepare(&output, path);
        if (!status)
            status = output_write(&output, "", 0, data, size);
        if (!status)
            status = output_commit(&output);
        output_discard(&output);
    }
    free(data);
    return status;
}

static cli_status deliver_text(char *text, const cli_line *line) {
    return deliver(text, text ? strlen(text) : 0, line->operands[0], cli_value(line, 'o'));
}

static cli_status assemble_to(const char *source, const char *path) {
    if (is_standard_output(path) && isatty(STDOUT_FILENO))
        return CLI_MISUSE("the binary form is not for a terminal; name a file with -o");
    kernel_module *module = cli_load_module(source);
    if (!module)
        return CLI_FAILURE;
    size_t size = 0;
    void *binary = kernel_module_binary(module, &size);
    cli_status status = deliver(binary, size, source, path);
    kernel_module_free(module);
    return status;
}

static cli_status assemble(const cli_line *line) {
    const char *source = line->operands[0];
    if (cli_value(line, 'o'))
        return assemble_to(source, cli_value(line, 'o'));
    const char *dot = strrchr(source, '.');
    bool has_suffix = dot && (strcmp(dot, ".kca") == 0 || strcmp(dot, ".kcb") == 0);
    size_t stem = has_suffix ? (size_t)(dot - source) : strlen(source);
    char *path;
    if (asprintf(&path, "%.*s.kcb", (int)stem, source) < 0)
        return CLI_FAIL("out of memory");
    cli_status status = assemble_to(source, path);
    free(path);
    return status;
}

static cli_status disassemble(const cli_line *line) {
    kernel_module *module = cli_load_module(line->operands[0]);
    if (!module)
        return CLI_FAILURE;
    char *text = kernel_module_text(module, cli_value(line, 'l') != NULL);
    cli_status status = deliver_text(text, line);
    kernel_module_free(module);
    return status;
}

static cli_status translate(const cli_line *line) {
    kernel_instance *kernel;
    cli_status status = cli_load_kernel(line->operands[0], cli_value(line, 'k'), &kernel);
    if (status)
        return status;
    kernel_form form = cli_value(line, 'i') ? KERNEL_FORM_IR : KERNEL_FORM_OPENCL;
    status = deliver_text(kernel_translate(kernel, form), line);
    kernel_free(kernel);
    return status;
}

const cli_command cli_asm = {
    .name = "asm",
    .summary = "Verify a module and write its binary form",
    .help = "Usage: kernelcast asm FILE [-o OUTPUT]\n"
            "Verifies a module and writes its binary form.\n\n"
            "  -o, --output OUTPUT  Where to, or - for standard output (default: FILE as .kcb)\n",
    .letters = ":ho:",
    .options = (const struct option[]){{"help", no_argument, NULL, 'h'},
                                       {"output", required_argument, NULL, 'o'},
                                       {0}},
    .least_operands = 1,
    .most_operands = 1,
    .run = assemble,
};

const cli_command cli_dis = {
    .name = "dis",
    .summary = "Print a module as text",
    .help = "Usage: kernelcast dis FILE [--lines] [-o OUTPUT]\n"
            "Prints a module in the text form.\n\n"
            "  --lines              Keep the source's name and lines, so that the text assembles\n"
            "                       to the very same binary\n"
            "  -o, --output OUTPUT  Where to (default: standard output)\n",
    .letters = ":ho:",
    .options = (const struct option[]){{"help", no_argument, NULL, 'h'},
                                       {"lines", no_argument, NULL, 'l'},
                                       {"output", required_argument, NULL, 'o'},
                                       {0}},
    .least_operands = 1,
    .most_operands = 1,
    .run = disassemble,
};

const cli_command cli_translate = {
    .name = "translate",
    .summary = "Print a kernel as OpenCL C or as SSA",
    .help = "Usage: kernelcast translate FILE [--kernel NAME] [--ir] [-o OUTPUT]\n"
            "Prints a kernel as OpenCL C. It needs no device.\n\n"
            "  -k, --kernel NAME    Which kernel, if the module has several\n"
            "  --ir                 Print the optimised SSA instead\n"
            "  -o, --output OUTPUT  Where to (default: standard output)\n",
    .letters = ":hk:o:",
    .options = (const struct option[]){{"help", no_argument, NULL, 'h'},
                                       {"kernel", required_argument, NULL, 'k'},
                                       {"ir", no_argument, NULL, 'i'},
                                       {"output", required_argument, NULL, 'o'},
                                       {0}},
    .least_operands = 1,
    .most_operands = 1,
    .run = translate,
};
