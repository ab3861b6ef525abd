/* `kernelcast cc`: works out which files the command line asks for, and builds them. */
#include "frontends/cuda/cc/compile.h"
#include "frontends/cuda/cc/link.h"
#include "frontends/cuda/cc/nvidia.h"
#include "frontends/cuda/cc/process.h"

#include <errno.h>
#include <unistd.h>

static bool is_linking(const cc_options *options) {
    return options->goal == GOAL_PROGRAM || options->goal == GOAL_DEVICE_LINK ||
           options->goal == GOAL_ARCHIVE;
}

static const char *in_output_folder(const cc_options *options, const char *name) {
    return options->output_folder ? cc_format("%s/%s", options->output_folder, name) : name;
}

static const char *named_after(const cc_options *options, cc_input source, const char *suffix) {
    return in_output_folder(options, cc_with_suffix(basename(source.text), suffix));
}

static cc_input first_file(const cc_options *options) {
    for (uint32_t i = 0; i < options->inputs.count; i++)
        if (options->inputs.at[i].kind <= KIND_BINARY)
            return options->inputs.at[i];
    CC_MISUSE("there is no input file; see 'kernelcast cc --help'");
}

/* The file that an input ends up in. */
static const char *output_of(const cc_options *options, cc_input input) {
    if (options->goal == GOAL_DEPENDENCIES && options->dependency_file)
        return options->dependency_file;
    if (options->output)
        return options->output;
    switch (options->goal) {
    case GOAL_PROGRAM: return in_output_folder(options, "a.out");
    case GOAL_OBJECTS: return named_after(options, input, ".o");
    case GOAL_DEVICE_LINK: return in_output_folder(options, "a_dlink.o");
    case GOAL_ARCHIVE: return in_output_folder(options, "a.a");
    case GOAL_BYTECODE: return named_after(options, first_file(options), ".kcb");
    default: return "-";
    }
}

static compile_job job_for(const cc_options *options, cc_input source) {
    compile_job job = {options, source, .target = output_of(options, source)};
    if (options->goal == GOAL_DEPENDENCIES)
        job.rules = job.target;
    else if (options->dependencies && options->dependency_file)
        job.rules = options->dependency_file;
    else if (options->dependencies)
        job.rules = cc_equal(job.target, "-") ? named_after(options, source, ".d")
                                              : cc_with_suffix(job.target, ".d");
    if (options->goal >= GOAL_PREPROCESSED)
        job.target = named_after(options, source, ".o");
    return job;
}

static void check_input(const cc_options *options, cc_input input) {
    nvidia_library library = nvidia_library_of(input);
    if (library == NVIDIA_ABSENT && options->goal == GOAL_PROGRAM)
        CC_FAIL("%s is not supported: of NVIDIA's libraries, Kernelcast stands in for cudart, cuda "
                "and cublas",
                cc_spelling(input));
    if (input.kind > KIND_BINARY || (library != NVIDIA_NONE && is_linking(options)))
        return;
    if (access(input.text, R_OK) != 0 || cc_is_folder(input.text))
        CC_FAIL("cannot read %s: %s", input.text,
                strerror(cc_is_folder(input.text) ? EISDIR : errno));
    if (options->goal == GOAL_BYTECODE && input.kind != KIND_CUDA && input.kind != KIND_OPENCL)
        CC_MISUSE("--bytecode takes .cu and .cl files, not %s; -x names another's language",
                  input.text);
    if (input.kind == KIND_OPENCL && options->goal < GOAL_BYTECODE)
        CC_MISUSE("%s is OpenCL C, which needs --bytecode", input.text);
    if (input.kind == KIND_BINARY && !is_linking(options) && first_file(options).text == input.text)
        CC_MISUSE("%s is not a .cu, .c or .cpp file; -x names another's language", input.text);
}

static void add_output(const cc_options *options, cc_words *outputs, const char *path) {
    if (!path || cc_contains(outputs, path))
        return;
    if (cc_equal(path, "-")) {
        if (options->goal < GOAL_BYTECODE && options->output && cc_equal(options->output, "-"))
            CC_MISUSE("an object or a program cannot go to standard output; name a file");
        return;
    }
    for (uint32_t i = 0; i < options->inputs.count; i++)
        if (options->inputs.at[i].kind <= KIND_BINARY &&
            cc_same_file(path, options->inputs.at[i].text))
            CC_MISUSE("%s is an input; name another file for the output", path);
    if (options_kind(path) != KIND_BINARY && options->goal != GOAL_PREPROCESSED)
        CC_MISUSE("%s is named like a source; name another file for the output", path);
    if (!*path)
        CC_MISUSE("the name of an output file is empty");
    if (cc_is_folder(path) || access(cc_exists(path) ? path : cc_folder(path), W_OK) != 0)
        CC_FAIL("cannot write %s: %s", path, strerror(cc_is_folder(path) ? EISDIR : errno));
    CC_ADD(outputs, path);
}

/* Checks all that can be known before the work starts, and gives the files that it will write. */
static cc_words plan(const cc_options *options) {
    cc_words outputs = {0}, objects = {0};
    first_file(options);
    for (uint32_t i = 0; i < options->inputs.count; i++) {
        cc_input input = options->inputs.at[i];
        check_input(options, input);
        if (cc_is_source(input) || is_linking(options))
            add_output(options, &outputs, output_of(options, input));
        if (!cc_is_source(input))
            continue;
        add_output(options, &outputs, job_for(options, input).rules);
        if (options->goal == GOAL_OBJECTS && cc_contains(&objects, output_of(options, input)))
            CC_MISUSE("several sources would be compiled to %s; compile them one at a time",
                      output_of(options, input));
        CC_ADD(&objects, output_of(options, input));
    }
    return outputs;
}

/* Gives the inputs, with objects in place of the sources if they are to be linked. Bytecode's
 * sources are merged into `ir`. */
static cc_inputs compile_sources(const cc_options *options, LLVMModuleRef *ir) {
    cc_inputs results = {0};
    for (uint32_t i = 0; i < options->inputs.count; i++) {
        cc_input input = options->inputs.at[i];
        if (!cc_is_source(input)) {
            CC_PUSH(&results, input);
            continue;
        }
        compile_job job = job_for(options, input);
        const char *output = output_of(options, input);
        switch (options->goal) {
        case GOAL_OBJECTS: compile_object(&job, output); break;
        case GOAL_BYTECODE: *ir = device_merge(*ir, compile_device(&job)); break;
        case GOAL_PREPROCESSED: cc_write(output, compile_preprocess(&job)); break;
        case GOAL_DEPENDENCIES: compile_dependencies(&job); break;
        default:
            output = process_scratch(cc_with_suffix(basename(input.text), ".o"));
            compile_object(&job, output);
            CC_PUSH(&results, (cc_input){KIND_BINARY, output});
        }
    }
    return results;
}

int main(int argc, char **argv) {
    cc_options options = options_parse(argc, argv);
    cc_words outputs = plan(&options);
    process_supervise(&outputs, options.verbose);

    LLVMModuleRef ir = NULL;
    cc_inputs inputs = compile_sources(&options, &ir);
    cc_input first = first_file(&options);
    const char *output = output_of(&options, first);
    cuda_options settings = {first.text, .fast_math = options.fast_math, .standalone = true};
    switch (options.goal) {
    case GOAL_PROGRAM: link_program(&options, &inputs, output); break;
    case GOAL_DEVICE_LINK: link_device(&options, &inputs, output, true); break;
    case GOAL_ARCHIVE: link_archive(&inputs, output); break;
    case GOAL_BYTECODE: cc_write(output, device_translate(ir, settings)); break;
    default: break;
    }
    return 0;
}
