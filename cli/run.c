/* kernelcast run: launches a kernel on .npy files, and saves its results if all went well. */
#include "cli/arguments.h"
#include "cli/progress.h"
#include "cli/values.h"

#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    OPTION_RANGE = 'r',
    OPTION_KERNEL = 'k',
    OPTION_UNIT = 'u',
    OPTION_QUIET = 'q',
    OPTION_OFFSET = 'f',
    OPTION_GROUP = 'g',
    OPTION_PASSES = 'p',
};

/* ---- The range ---- */

static cli_status parse_per_axis(const char *option, const char *text, int64_t least, int axes,
                                 int64_t *numbers) {
    if (!text || values_parse_sizes(text, least, axes, numbers) == axes)
        return CLI_OK;
    return CLI_MISUSE("%s %s: expected a%s number for each axis of the range, as in %.*s", option,
                      text, least > 0 ? " positive" : " whole", 2 * axes - 1, "8x4x2");
}

static cli_status parse_range(const cli_line *line, kernel_range *range, int64_t *passes) {
    const char *size = cli_value(line, OPTION_RANGE), *count = cli_value(line, OPTION_PASSES);
    if (!size)
        return CLI_MISUSE("run needs --range, such as --range 1000 or --range 1024x768");
    range->axes = values_parse_sizes(size, 0, KERNEL_MAX_AXES, range->size);
    if (range->axes == 0)
        return CLI_MISUSE("--range %s: expected one to three sizes, such as 1000 or 1024x768",
                          size);
    if (count && values_parse_sizes(count, 0, 1, passes) == 0)
        return CLI_MISUSE("--passes %s: expected a whole number, 0 or more", count);
    cli_status status = parse_per_axis("--offset", cli_value(line, OPTION_OFFSET), INT64_MIN,
                                       range->axes, range->offset);
    return status ? status
                  : parse_per_axis("--group", cli_value(line, OPTION_GROUP), 1, range->axes,
                                   range->group);
}

/* ---- Interruption ---- */

/* The signal that asked us to stop, or 0. Any thread may run the handler. */
static atomic_int interruption;

static void note_interruption(int number) {
    interruption = number;
}

static bool may_continue(void *bar, double done) {
    progress_show(bar, done);
    return !interruption;
}

/* A device cannot leave a slice midway, so a second signal ends the process at once. A signal that
 * came ignored, as SIGINT does to a script's background job, stays so. */
static void catch_signal(int number) {
    struct sigaction inherited,
        action = {.sa_handler = note_interruption, .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    if (sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

/* ---- The launch ---- */

static kernel_status execute(kernel_instance *kernel, kernel_range range, int64_t passes,
                             bool quiet) {
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    progress bar;
    progress_begin(&bar, !quiet);
    kernel_set_poll(kernel, may_continue, &bar);
    kernel_set_print(kernel, bar.enabled ? progress_print : NULL, &bar);
    kernel_status result = kernel_execute_passes(kernel, range, passes);
    progress_end(&bar);
    return result;
}

static void say_report(const kernel_report *report) {
    cli_say("ran on %s: %s", report->unit, report->reason);
    cli_say("compile %s, transfer %s, run %s; moved %s to the device and %s to the host",
            cli_format_time(report->compile_time).text, cli_format_time(report->transfer_time).text,
            cli_format_time(report->run_time).text,
            cli_format_bytes((uint64_t)report->bytes_to_device).text,
            cli_format_bytes((uint64_t)report->bytes_to_host).text);
}

static cli_status launch(kernel_instance *kernel, const cli_line *line, kernel_range range,
                         int64_t passes, const argument_list *arguments) {
    bool quiet = cli_value(line, OPTION_QUIET) != NULL;
    kernel_status result = execute(kernel, range, passes, quiet);
    if (result == KERNEL_ERROR_CANCELLED)
        return CLI_FAILURE;
    /* The kernel's prints come before anything that is said about them. */
    cli_status status = cli_flush();
    if (result) {
        status = cli_library_error();
        const kernel_error *error = kernel_last_error();
        if (error->excerpt[0])
            fprintf(stderr, "%5d | %s\n", error->line, error->excerpt);
    }
    if (result == KERNEL_ERROR_INDEX)
        arguments_explain_shapes(arguments);
    const kernel_report *report = kernel_get_report(kernel);
    if (report->unit[0] && !quiet)
        say_report(report);
    return status;
}

static cli_status run_kernel(kernel_instance *kernel, const cli_line *line, kernel_range range,
                             int64_t passes) {
    const char *unit = cli_value(line, OPTION_UNIT);
    if (unit && kernel_set_unit(kernel, unit))
        return cli_library_error();
    argument_list arguments = {0};
    cli_status status = arguments_bind(&arguments, kernel, line, &range);
    if (!status)
        status = launch(kernel, line, range, passes, &arguments);
    if (!status && !interruption)
        status = arguments_write(&arguments);
    if (interruption)
        status = CLI_FAIL("interrupted; no file was changed");
    if (!status)
        status = arguments_commit(&arguments, cli_value(line, OPTION_QUIET) != NULL);
    arguments_free(&arguments);
    return status;
}

static cli_status run(const cli_line *line) {
    kernel_range range = {0};
    int64_t passes = 1;
    kernel_instance *kernel;
    cli_status status = parse_range(line, &range, &passes);
    if (!status)
        status = cli_load_kernel(line->operands[0], cli_value(line, OPTION_KERNEL), &kernel);
    if (status)
        return status;
    status = run_kernel(kernel, line, range, passes);
    kernel_free(kernel);
    /* A shell stops its loop or script only if the command died of the signal. */
    if (interruption) {
        fflush(stdout);
        raise(interruption);
    }
    return status;
}

const cli_command cli_run = {
    .name = "run",
    .summary = "Run a kernel on .npy files",
    .help =
        "Usage: kernelcast run FILE --range SIZE [OPTION...] [NAME=VALUE | NAME=FILE.npy]...\n"
        "Runs a kernel once for each work-item of a range. Parameters are bound by name.\n\n"
        "  -r, --range SIZE       One to three sizes, axis 0 first: 1000, 1024x768, 8x8x8\n"
        "  --offset OFFSET        The first id along each axis (default: 0)\n"
        "  --group SIZE           The size of a group along each axis\n"
        "  --passes N             Run the whole range N times (default: 1)\n"
        "  -k, --kernel NAME      Which kernel, if the module has several\n"
        "  -u, --unit UNITS       auto, cpu, vm, jit, opencl, opencl:N or check, or several\n"
        "                         with commas between (default: KERNELCAST_UNIT, or auto)\n"
        "  -o, --out NAME=FILE    Save an array that the kernel writes, replacing this file\n"
        "  -s, --shape NAME=SIZE  Start an array as zeros of this shape, such as 768x1024\n"
        "  --overwrite            Update in place the inputs that the kernel writes\n"
        "  --flat                 Let arrays of any shape serve parameters of one dimension\n"
        "  -q, --quiet            Show no progress bar, report, or list of files written\n\n"
        "NAME=FILE.npy is an input if the file exists, and otherwise a new output. That, or\n"
        "--out alone, starts as zeros in the range's shape, with axis 0 last: --range 1024x768\n"
        "gives 768 rows of 1024. Files are written only after the kernel has succeeded.\n"
        "A parameter that is a local array takes its size: NAME=256 or NAME=16x16.\n\n"
        "Examples:\n"
        "  kernelcast run add.kca --range 1000 a=a.npy b=b.npy --out out=sum.npy\n"
        "  kernelcast run scale.kca --range 1000 by=2.5 x=x.npy --out x=scaled.npy\n"
        "  kernelcast run table.kca --range 64 out=table.npy --shape out=64x3\n",
    .letters = ":hr:k:u:o:s:q",
    .options = (const struct option[]){{"help", no_argument, NULL, 'h'},
                                       {"range", required_argument, NULL, OPTION_RANGE},
                                       {"offset", required_argument, NULL, OPTION_OFFSET},
                                       {"group", required_argument, NULL, OPTION_GROUP},
                                       {"passes", required_argument, NULL, OPTION_PASSES},
                                       {"kernel", required_argument, NULL, OPTION_KERNEL},
                                       {"unit", required_argument, NULL, OPTION_UNIT},
                                       {"out", required_argument, NULL, OPTION_OUT},
                                       {"shape", required_argument, NULL, OPTION_SHAPE},
                                       {"overwrite", no_argument, NULL, OPTION_OVERWRITE},
                                       {"flat", no_argument, NULL, OPTION_FLAT},
                                       {"quiet", no_argument, NULL, OPTION_QUIET},
                                       {0}},
    .least_operands = 1,
    .most_operands = INT_MAX,
    .run = run,
};
