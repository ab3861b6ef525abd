/* A flag has a short name and a long one. Its value follows an equals sign or is the next word, and
 * may also be joined to a name of one letter. */
#include "frontends/cuda/cc/flags.h"

#include <ctype.h>

enum { MOST_NESTED_FILES = 16 };

typedef enum flag_form {
    BARE,
    VALUE,
    LIST,  /* values between commas */
    WORDS, /* values between commas or spaces, quoted as for a shell */
} flag_form;

typedef struct flag {
    const char *name, *long_name;
    flag_form form;
    flag_action action;
} flag;

static const flag flags[] = {
    {"-c", "--compile", BARE, FLAG_COMPILE},
    {"-dw", "--device-w", BARE, FLAG_COMPILE},
    {"-dc", "--device-c", BARE, FLAG_COMPILE_RELOCATABLE},
    {"-dlink", "--device-link", BARE, FLAG_DEVICE_LINK},
    {"-nodlink", "--no-device-link", BARE, FLAG_NO_DEVICE_LINK},
    {"-rdc", "--relocatable-device-code", VALUE, FLAG_RELOCATABLE},
    {"-lib", "--lib", BARE, FLAG_ARCHIVE},
    {"-shared", "--shared", BARE, FLAG_SHARED},
    {"-bytecode", "--bytecode", BARE, FLAG_BYTECODE},
    {"-E", "--preprocess", BARE, FLAG_PREPROCESS},
    {"-o", "--output-file", VALUE, FLAG_OUTPUT},
    {"-odir", "--output-directory", VALUE, FLAG_OUTPUT_FOLDER},
    {"-x", "--x", VALUE, FLAG_LANGUAGE},
    {"-std", "--std", VALUE, FLAG_STANDARD},
    {"-cl-std", "--cl-std", VALUE, FLAG_OPENCL_STANDARD},
    {"-optf", "--options-file", LIST, FLAG_OPTIONS_FILE},
    {"-v", "--verbose", BARE, FLAG_VERBOSE},
    {"-V", "--version", BARE, FLAG_VERSION},
    {"-toolkit", "--toolkit", BARE, FLAG_TOOLKIT},
    {"-h", "--help", BARE, FLAG_HELP},

    {"-I", "--include-path", LIST, FLAG_PREPROCESSOR},
    {"-isystem", "--system-include", LIST, FLAG_PREPROCESSOR},
    {"-include", "--pre-include", LIST, FLAG_PREPROCESSOR},
    {"-D", "--define-macro", LIST, FLAG_PREPROCESSOR},
    {"-U", "--undefine-macro", LIST, FLAG_PREPROCESSOR},
    {"-w", "--disable-warnings", BARE, FLAG_PREPROCESSOR},
    {"-Werror", "--Werror", LIST, FLAG_WARNINGS_AS_ERRORS},

    {"-M", "--generate-dependencies", BARE, FLAG_DEPENDENCIES_ONLY},
    {"-MM", "--generate-nonsystem-dependencies", BARE, FLAG_DEPENDENCIES_ONLY},
    {"-MD", "--generate-dependencies-with-compile", BARE, FLAG_DEPENDENCIES_ALSO},
    {"-MMD", "--generate-nonsystem-dependencies-with-compile", BARE, FLAG_DEPENDENCIES_ALSO},
    {"-MF", "--dependency-output", VALUE, FLAG_DEPENDENCY_FILE},
    {"-MT", "--dependency-target-name", VALUE, FLAG_DEPENDENCY_FLAG},
    {"-MP", "--generate-dependency-targets", BARE, FLAG_DEPENDENCY_FLAG},

    {"-O", "--optimize", VALUE, FLAG_OPTIMIZE},
    {"-g", "--debug", BARE, FLAG_HOST},
    {"-pg", "--profile", BARE, FLAG_HOST},
    {"-pthread", "--pthread", BARE, FLAG_HOST},
    {"-m", "--machine", VALUE, FLAG_MACHINE},
    {"-ccbin", "--compiler-bindir", VALUE, FLAG_HOST_COMPILER},
    {"-Xcompiler", "--compiler-options", WORDS, FLAG_HOST_OPTIONS},
    {"-forward-unknown-to-host-compiler", "--forward-unknown-to-host-compiler", BARE,
     FLAG_FORWARD_UNKNOWN},
    {"-forward-unknown-opts", "--forward-unknown-opts", BARE, FLAG_FORWARD_UNKNOWN},
    {"-l", "--library", LIST, FLAG_LIBRARY},
    {"-L", "--library-path", LIST, FLAG_LIBRARY_FOLDER},
    {"-Xlinker", "--linker-options", WORDS, FLAG_LINKER_OPTIONS},

    {"-arch", "--gpu-architecture", VALUE, FLAG_ARCHITECTURE},
    {"-code", "--gpu-code", VALUE, FLAG_ARCHITECTURE},
    {"-gencode", "--generate-code", VALUE, FLAG_ARCHITECTURE},
    {"-fmad", "--fmad", VALUE, FLAG_FUSE},
    {"-use_fast_math", "--use_fast_math", BARE, FLAG_FAST_MATH},
    {"-use-fast-math", "--use-fast-math", BARE, FLAG_FAST_MATH},
    {"-default-stream", "--default-stream", VALUE, FLAG_DEFAULT_STREAM},
    {"-G", "--device-debug", BARE, FLAG_DEVICE_DEBUG},

    {"-link", "--link", BARE, FLAG_IGNORED},
    {"-lineinfo", "--generate-line-info", BARE, FLAG_IGNORED},
    {"-Xptxas", "--ptxas-options", VALUE, FLAG_IGNORED},
    {"-Xnvlink", "--nvlink-options", VALUE, FLAG_IGNORED},
    {"-Xfatbin", "--fatbin-options", VALUE, FLAG_IGNORED},
    {"-Xcudafe", "--cudafe-options", VALUE, FLAG_IGNORED},
    {"-maxrregcount", "--maxrregcount", VALUE, FLAG_IGNORED},
    {"-ftz", "--ftz", VALUE, FLAG_IGNORED},
    {"-prec-div", "--prec-div", VALUE, FLAG_IGNORED},
    {"-prec-sqrt", "--prec-sqrt", VALUE, FLAG_IGNORED},
    {"-cudart", "--cudart", VALUE, FLAG_IGNORED},
    {"-cudadevrt", "--cudadevrt", VALUE, FLAG_IGNORED},
    {"-t", "--threads", VALUE, FLAG_IGNORED},
    {"-split-compile", "--split-compile", VALUE, FLAG_IGNORED},
    {"-dopt", "--dopt", VALUE, FLAG_IGNORED},
    {"-dlto", "--dlink-time-opt", BARE, FLAG_IGNORED},
    {"-restrict", "--restrict", BARE, FLAG_IGNORED},
    {"-extended-lambda", "--extended-lambda", BARE, FLAG_IGNORED},
    {"-expt-extended-lambda", "--expt-extended-lambda", BARE, FLAG_IGNORED},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", BARE, FLAG_IGNORED},
    {"-extra-device-vectorization", "--extra-device-vectorization", BARE, FLAG_IGNORED},
    {"-allow-unsupported-compiler", "--allow-unsupported-compiler", BARE, FLAG_IGNORED},
    {"-res-usage", "--resource-usage", BARE, FLAG_IGNORED},
    {"-src-in-ptx", "--source-in-ptx", BARE, FLAG_IGNORED},
    {"-no-compress", "--no-compress", BARE, FLAG_IGNORED},
    {"-keep", "--keep", BARE, FLAG_IGNORED},
    {"-keep-dir", "--keep-dir", VALUE, FLAG_IGNORED},
    {"-save-temps", "--save-temps", BARE, FLAG_IGNORED},
    {"-err-no", "--display-error-number", BARE, FLAG_IGNORED},
    {"-diag-suppress", "--diag-suppress", VALUE, FLAG_IGNORED},
    {"-diag-warn", "--diag-warn", VALUE, FLAG_IGNORED},
    {"-Wreorder", "--Wreorder", BARE, FLAG_IGNORED},
    {"-Wno-deprecated-gpu-targets", "--Wno-deprecated-gpu-targets", BARE, FLAG_IGNORED},
    {"-Wno-deprecated-declarations", "--Wno-deprecated-declarations", BARE, FLAG_HOST},

    {"-ptx", "--ptx", BARE, FLAG_UNSUPPORTED},
    {"-cubin", "--cubin", BARE, FLAG_UNSUPPORTED},
    {"-fatbin", "--fatbin", BARE, FLAG_UNSUPPORTED},
    {"-cuda", "--cuda", BARE, FLAG_UNSUPPORTED},
    {"-optix-ir", "--optix-ir", BARE, FLAG_UNSUPPORTED},
    {"-ltoir", "--ltoir", BARE, FLAG_UNSUPPORTED},
};

/* What follows the name in the word, if that is nothing or starts with an equals sign. */
static const char *after_name(const char *word, const char *name) {
    const char *rest = cc_starts(word, name) ? word + strlen(name) : NULL;
    return rest && (!*rest || *rest == '=') ? rest : NULL;
}

static bool can_join(const flag *candidate, const char *word) {
    if (!cc_starts(word, candidate->name))
        return false;
    if (cc_among(candidate->name, "-m -t"))
        return isdigit((unsigned char)word[2]);
    return cc_among(candidate->name, "-o -x -I -D -U -O -l -L -isystem -MF -MT");
}

/* Whole names come first, so that -lineinfo is no library. `value` is set if the word has one. */
static const flag *find_flag(const char *word, const char **value) {
    for (const flag *each = flags; each < flags + COUNT_OF(flags); each++) {
        const char *rest = after_name(word, each->name);
        rest = rest ? rest : after_name(word, each->long_name);
        if (rest) {
            *value = *rest ? rest + 1 : NULL;
            return each;
        }
    }
    for (const flag *each = flags; each < flags + COUNT_OF(flags); each++)
        if (can_join(each, word)) {
            *value = word + strlen(each->name);
            return each;
        }
    return NULL;
}

/* A comma stays where it is escaped, quoted or bracketed, as in a macro, or is part of a path. */
static cc_words split_list(const char *text) {
    cc_words items = {0};
    if (cc_exists(text)) {
        CC_ADD(&items, text);
        return items;
    }
    char *item = cc_format("%s", text), *end = item;
    int depth = 0;
    for (bool quoted = false; *text; text++) {
        quoted ^= *text == '"';
        depth += !quoted && strchr("([{", *text);
        depth -= !quoted && strchr(")]}", *text);
        if (*text == ',' && !quoted && depth == 0) {
            *end++ = '\0';
            CC_ADD(&items, *item ? item : NULL);
            item = end;
        } else {
            text += cc_starts(text, "\\,");
            *end++ = *text;
        }
    }
    *end = '\0';
    CC_ADD(&items, *item ? item : NULL);
    return items;
}

/* The commas of -Wl, are its own. */
static cc_words split_words(const char *text, bool at_commas) {
    cc_words words = {0};
    char *word = cc_format("%s", text), *end = word, quote = '\0';
    for (; *text; text++) {
        *end = '\0';
        bool separates =
            isspace((unsigned char)*text) || (*text == ',' && at_commas && !cc_starts(word, "-Wl"));
        if (*text == '\\' && text[1] && quote != '\'') {
            *end++ = *++text;
        } else if (quote ? *text == quote : *text == '"' || *text == '\'') {
            quote = (char)(quote ? '\0' : *text);
        } else if (separates && !quote) {
            CC_ADD(&words, *word ? word : NULL);
            word = ++end;
        } else {
            *end++ = *text;
        }
    }
    *end = '\0';
    CC_ADD(&words, *word ? word : NULL);
    return words;
}

static void read_words(const cc_words *words, int depth, flag_uses *uses);

static void read_file(const char *path, int depth, flag_uses *uses) {
    if (depth == MOST_NESTED_FILES)
        CC_MISUSE("the options file %s includes itself", path);
    cc_bytes file = cc_read(path);
    const char *text = cc_copy(file.at, file.size).at, *mark = "\xef\xbb\xbf";
    cc_words words = split_words(text + (cc_starts(text, mark) ? strlen(mark) : 0), false);
    read_words(&words, depth + 1, uses);
}

static void add_uses(const flag *found, const char *value, int depth, flag_uses *uses) {
    if (found->form == BARE || found->form == VALUE) {
        CC_PUSH(uses, (flag_use){found->action, found->name, value});
        return;
    }
    cc_words items = found->form == LIST ? split_list(value) : split_words(value, true);
    for (uint32_t i = 0; i < items.count; i++)
        if (found->action == FLAG_OPTIONS_FILE)
            read_file(items.at[i], depth, uses);
        else
            CC_PUSH(uses, (flag_use){found->action, found->name, items.at[i]});
}

static void read_words(const cc_words *words, int depth, flag_uses *uses) {
    for (uint32_t i = 0; i < words->count; i++) {
        const char *word = words->at[i], *value = NULL;
        const char *next = i + 1 < words->count ? words->at[i + 1] : NULL;
        const flag *found = find_flag(word, &value);
        if (!found) {
            CC_PUSH(uses, (flag_use){*word == '-' ? FLAG_UNKNOWN : FLAG_FILE, word, word});
            continue;
        }
        if (found->form == BARE && value)
            CC_MISUSE("%s takes no value, but was given '%s'", found->name, value);
        if (found->action == FLAG_OPTIMIZE && !value && !(next && cc_among(next, "0 1 2 3 4")))
            value = "1";
        if (found->form != BARE && !value) {
            if (!next)
                CC_MISUSE("%s needs a value; see 'kernelcast cc --help'", word);
            value = words->at[++i];
        }
        add_uses(found, value, depth, uses);
    }
}

flag_uses flags_read(const cc_words *words) {
    flag_uses uses = {0};
    read_words(words, 0, &uses);
    return uses;
}
