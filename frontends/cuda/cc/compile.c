/* A CUDA file is compiled twice, side by side. The host's pass embeds what the device's gives, but
 * clang asks for that only once it has read the whole source; so it waits for it on a pipe. */
#include "frontends/cuda/cc/compile.h"

#include "frontends/cuda/cc/commands.h"
#include "frontends/cuda/cc/objects.h"
#include "frontends/cuda/cc/process.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Has the command write a rule for make, and gives its file; or NULL if none is wanted. */
static const char *ask_for_rule(const compile_job *job, cc_words *command) {
    const cc_options *options = job->options;
    if (!job->rules)
        return NULL;
    const char *rule = process_scratch("rule.d");
    CC_ADD(command,
           cc_format("%s%s", options->dependencies, options->goal == GOAL_DEPENDENCIES ? "" : "D"),
           "-MF", rule);
    cc_extend(command, &options->dependency_flags);
    if (!cc_contains(&options->dependency_flags, "-MT"))
        CC_ADD(command, "-MQ", job->target);
    return rule;
}

/* A second pass may have read other headers than the first. Either rule may be NULL. */
static void keep_rules(const compile_job *job, const char *first, const char *second) {
    cc_bytes kept = {"", 0};
    const char *const rules[] = {first, second};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        cc_bytes rule = rules[i] ? cc_read(rules[i]) : kept;
        if (rule.size != kept.size || memcmp(rule.at, kept.at, rule.size) != 0)
            cc_write(job->rules, rule);
        kept = rule;
    }
}

/* Runs a command in the mode, such as -c, and gives its rule. */
static const char *run_pass(const compile_job *job, cc_words command, const char *mode,
                            const char *output) {
    const char *rule = ask_for_rule(job, &command);
    CC_ADD(&command, mode, "-o", output);
    process_run(&command);
    return rule;
}

static cc_bytes run_device_pass(const compile_job *job, const char **rule) {
    const char *bitcode = process_scratch("device.bc");
    *rule = run_pass(job, commands_device(job->options, job->source), "-c", bitcode);
    return cc_read(bitcode);
}

/* A reader that has gone had no use for the bytes, or has failed and will say so. */
static void send(int descriptor, cc_bytes bytes) {
    for (size_t sent = 0; sent < bytes.size;) {
        ssize_t count = write(descriptor, bytes.at + sent, bytes.size - sent);
        if (count < 0 && errno == EPIPE)
            break;
        if (count < 0)
            CC_FAIL("cannot write to clang: %s", strerror(errno));
        sent += (size_t)count;
    }
    close(descriptor);
}

static void compile_cuda(const compile_job *job, const char *object) {
    const cc_options *options = job->options;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        CC_FAIL("cannot make a pipe: %s", strerror(errno));
    const char *embedded = cc_format("/proc/self/fd/%d", ends[0]);
    cc_words command = commands_host(options, job->source);
    const char *host_rule = ask_for_rule(job, &command), *device_rule;
    CC_ADD(&command, "-c", "-o", object, "-Xclang", "-fcuda-include-gpubinary", "-Xclang");
    if (options->relocatable)
        CC_ADD(&command, "/dev/null", "-Xclang", cc_format("-fembed-offload-object=%s", embedded));
    else
        CC_ADD(&command, embedded);
    /* Most errors are found by both passes, and are shown only from the first that fails. */
    const char *errors = process_scratch("errors");
    pid_t host = process_start(&command, ends[0], errors);
    close(ends[0]);

    cc_bytes bitcode = run_device_pass(job, &device_rule);
    cuda_options settings = {.source = job->source.text, .fast_math = options->fast_math};
    send(ends[1], options->relocatable
                      ? objects_wrap(bitcode, options->fast_math)
                      : device_translate(device_parse(bitcode, settings.source), settings));
    process_finish(host, errors);
    keep_rules(job, host_rule, device_rule);
}

void compile_object(const compile_job *job, const char *object) {
    if (job->source.kind == KIND_CUDA)
        compile_cuda(job, object);
    else
        keep_rules(job, run_pass(job, commands_host(job->options, job->source), "-c", object),
                   NULL);
}

LLVMModuleRef compile_device(const compile_job *job) {
    const char *rule;
    cc_bytes bitcode = run_device_pass(job, &rule);
    keep_rules(job, rule, NULL);
    return device_parse(bitcode, job->source.text);
}

/* Of a CUDA file, it is the device's view that nvcc shows. */
cc_bytes compile_preprocess(const compile_job *job) {
    bool has_device = job->source.kind == KIND_CUDA || job->source.kind == KIND_OPENCL;
    cc_words command = (has_device ? commands_device : commands_host)(job->options, job->source);
    const char *text = process_scratch("preprocessed");
    keep_rules(job, run_pass(job, command, "-E", text), NULL);
    return cc_read(text);
}

void compile_dependencies(const compile_job *job) {
    const char *host = NULL, *device = NULL;
    if (job->source.kind != KIND_OPENCL)
        host = run_pass(job, commands_host(job->options, job->source), "-E", "/dev/null");
    if (job->source.kind == KIND_CUDA || job->source.kind == KIND_OPENCL)
        device = run_pass(job, commands_device(job->options, job->source), "-E", "/dev/null");
    keep_rules(job, host, device);
}
