/* `kernelcast cc` as users run it. CUDA sources are slow to compile, so C stands in where it can.
 */
#include "tests/cli/shell.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CC "kernelcast cc "

/* Moves to a folder with an awkward name, and has temporary files go to ../scratch. */
static void start(void) {
    shell_start();
    EXPECT_SUCCEEDS("mkdir scratch 'é ü' && find . -maxdepth 1 -type f -exec mv {} 'é ü' ';'");
    EXPECT(chdir("é ü") == 0 && setenv("KERNELCAST_UNIT", "vm", true) == 0);
}

static void wrong_usage(void) {
    start();
    EXPECT_SAYS(2, "no input file", CC "-O2");
    EXPECT_SAYS(2, "unknown flag '-fPIC'", CC "-fPIC old.cu");
    EXPECT_SAYS(2, "-o needs a value", CC "old.cu -o");
    EXPECT_SAYS(2, "-c takes no value", CC "old.cu --compile=yes");
    EXPECT_SAYS(2, "one of: true false", CC "old.cu --fmad=no");
    EXPECT_SAYS(2, "-Werror cannot be '-c'", CC "old.cu -Werror -c");
    EXPECT_SAYS(2, "-m cannot be '32'", CC "old.cu -m32");
    EXPECT_SAYS(2, "names no architecture", CC "old.cu -arch old.cu");
    EXPECT_SAYS(2, "-ptx is not supported", CC "old.cu --ptx");
    EXPECT_SAYS(2, "-c and -dlink", CC "old.cu -c -dlink");
    EXPECT_SAYS(2, "one at a time", CC "-c old.cu plain.c -o both.o");
    EXPECT_SAYS(2, "needs --bytecode", CC "count.cl");
    EXPECT_SAYS(2, "not plain.c", CC "--bytecode plain.c");
    EXPECT_SAYS(2, "Makefile is not a .cu", CC "-c Makefile");
    EXPECT_SAYS(2, "includes itself", "echo -optf loop > loop && " CC "-optf loop");
    EXPECT_SAYS(1, "-lcufft_static is not supported", CC "old.cu -lm,cufft_static");
    EXPECT_SAYS(1, "cannot read absent.cu", CC "absent.cu");
    EXPECT_SAYS(1, "cannot write absent/old", CC "old.cu -o absent/old");
    EXPECT_SAYS(1, "cannot run absent", CC "-ccbin absent plain.c");
    EXPECT_SAYS(1, "is truncated", "printf '!<arch>\\nshort' > short.a && " CC "short.a");
    EXPECT_PRINTS("1\n", CC "--version | grep -c 'release 12.0'");
    EXPECT_PRINTS("1\n", CC "--help | grep -c '^Usage: kernelcast cc'");
}

static void spellings(void) {
    start();
    EXPECT_SUCCEEDS("mkdir a,b && echo '#define H 8' > a,b/h.h && echo '\"-DG=7 7\"' > more && "
                    "printf '#include <h.h>\\nA B C D E F G H I __STDC_VERSION__' > macros.txt");
    EXPECT_PRINTS("1 2 f(3,3) 4,4 5 6 7 7 8 I 199901L\n",
                  CC "-c -E -x c macros.txt -DA,B=2 -D 'C=f(3,3)' '--define-macro=D=4\\,4' "
                     "--compiler-options '-DE=5 -P,-DF=6' --options-file more -I=a,b -DI -U I "
                     "--std c99 -O 2 -t4 --threads 0 -G");

    EXPECT_SUCCEEDS("echo 'int f(void) { return 5; }' > f.c && "
                    "echo 'int f(void); int main(void) { return f(); }' > g.c");
    EXPECT_SAYS(5, "",
                CC "-shared f.c -o libf.so && " CC "-L . -l=f g.c -Xlinker -rpath,. && ./a.out");
    EXPECT_SAYS(5, "",
                CC "-c -odir a,b -std=c++17 f.c g.c && " CC "-lib a,b/f.o -o f.a && " CC
                   "--output-file=g f.a a,b/g.o -ccbin \"$(command -v c++)\" && ./g");
    EXPECT_SUCCEEDS("unset LD_LIBRARY_PATH; " CC "-lcublas blas.c && ./a.out");
}

static void dependencies(void) {
    start();
    EXPECT_SUCCEEDS("echo '#include \"device_only.h\"' > 'a b.c'");
    EXPECT_PRINTS("a\\ b.o: a\\ b.c device_only.h\n", CC "-MM 'a b.c'");
    EXPECT_PRINTS("x: a\\ b.c device_only.h\ndevice_only.h:\n",
                  "echo old > rule && " CC "-MMD -MP -MT x -MF rule -c 'a b.c' && grep . rule");
    EXPECT_PRINTS("1\n", CC "-MD -c 'a b.c' -o y.o && grep -c '^y.o:' y.d");
}

static void inputs_are_safe(void) {
    start();
    EXPECT_SAYS(2, "link is an input", "ln -s old.cu link && " CC "old.cu -o link");
    EXPECT_SAYS(2, "named like a source", CC "-o main.cu total.cu");
    EXPECT_SAYS(2, "is an input", CC "-c old.cu -MD -MF ./old.cu");
    EXPECT_SUCCEEDS("cmp old.cu \"$DATA\"/old.cu && cmp main.cu \"$DATA\"/main.cu");
}

/* The host's compiler writes half an output, has the command signalled, and waits to be stopped. */
static void interruption(void) {
    start();
    const char *tool = "#!/bin/sh\ntouch plain.o \"$TMPDIR\"/own\nkill -$SIGNAL $COMMAND\n"
                       "exec sleep 600\n";
    shell_write("tool", tool, strlen(tool));
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        signal(signals[i], SIG_DFL);
        EXPECT_SAYS(128 + signals[i], "",
                    "chmod +x tool && export TMPDIR=../scratch SIGNAL=%d COMMAND=$$ && exec " CC
                    "-ccbin ./tool -c plain.c",
                    signals[i]);
        EXPECT_PRINTS("", "ls -A ../scratch && test ! -e plain.o");
    }
}

static void bytecode(void) {
    start();
    /* (1 + 2^-13)^2 - 1 is 2^-12 + 2^-26. */
    EXPECT_PRINTS("0.00024415553\n",
                  CC "--bytecode square.cu && kernelcast run square.kcb -r 1 --group 1 "
                     "x=1.0001220703125 out=out.npy && kernelcast run show.kca -k reals -r 1 "
                     "x=out.npy");
    EXPECT_SUCCEEDS("cp square.cu A.CU && cp count.cl B.CL && " CC "--bytecode A.CU && " CC
                    "--bytecode B.CL && test -s A.kcb -a -s B.kcb");
    EXPECT_PRINTS("0\n7\n14\n",
                  CC "--bytecode count.cl -o - > m.kcb && kernelcast run m.kcb -r 3 step=7 "
                     "out=counts.npy && kernelcast run show.kca -k integers -r 3 x=counts.npy");
}

/* Each macro lets in the line of refused.cu that follows its name. `failures` has inline PTX. */
static void unsupported_code(void) {
    start();
    static const char *const cases[][2] = {
        {"RECURSION", "'fibonacci' is recursive"},
        {"FUNCTION_POINTER", "calls of function pointers"},
        {"FUNCTION_ADDRESS", "the address of 'fibonacci'"},
        {"VIRTUAL_CALL", "virtual functions"},
        {"MALLOC", "'malloc'"},
        {"TEXTURE", "does not support textures"},
        {"LAUNCH", "__global__ function 'child'"},
        {"UNDEFINED_FUNCTION", "'elsewhere' has no definition"},
        {"UNDEFINED_VARIABLE", "'outside' has no definition"},
        {"ALLOCA", "arrays of variable size"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        EXPECT_SUCCEEDS("grep -n '(%s)' refused.cu", cases[i][0]);
        char place[64];
        snprintf(place, sizeof place, "refused.cu:%ld:", strtol(shell_output, NULL, 10) + 1);
        EXPECT_SAYS(1, place, CC "-c -D%s refused.cu", cases[i][0]);
        EXPECT_CONTAINS(shell_errors, cases[i][1]);
    }
}

static void code_past_the_limits(void) {
    start();
    EXPECT_SAYS(1, "inlined, the kernel has more than", CC "--bytecode -DINLINING past_limits.cl");
    EXPECT_SAYS(1, "printf takes up to 31 values", CC "--bytecode -DVALUES past_limits.cl");
    EXPECT_SAYS(1, "past the limit of 4096 bytes", CC "--bytecode -DFORMAT past_limits.cl");
}

/* The folder stands for NVIDIA's, and has another's header too. */
static void beside_nvidias_toolkit(void) {
    start();
    EXPECT_SUCCEEDS("mkdir theirs && cd theirs && touch cuda_device_runtime_api.h cufft.h other.h "
                    "&& echo '#error theirs' > cuda_runtime.h && echo text > libcudart.so");
    EXPECT_SUCCEEDS("printf '#include <other.h>\\n#include <cufft.h>\\n' > fft.c");
    static const char *const ways[] = {CC "-Itheirs", CC "-isystem theirs", "CPATH=:theirs " CC,
                                       CC "-Xcompiler -I,theirs", CC "-x cu -Itheirs"};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        EXPECT_SAYS(1, "cufft.h is not supported", "%s -c fft.c", ways[i]);
        EXPECT_CONTAINS(shell_errors, "fft.c:2");
    }
    EXPECT_SUCCEEDS("unset LD_LIBRARY_PATH; " CC "-Itheirs -Ltheirs blas.c theirs/libcudart.so "
                    "-Wl,-O1,-lcudart absent/libcublas_static.a && ./a.out");
    EXPECT_SAYS(1, "-lcufft is not supported", CC "blas.c -Wl,-O1,-lcufft");
    EXPECT_SAYS(1, "libcurand.so.10 is not supported", CC "blas.c theirs/libcurand.so.10");
    EXPECT_SAYS(1, "-l:libnccl.so is not supported", CC "blas.c -l:libnccl.so");
}

static void launches_with_spaces(void) {
    start();
    EXPECT_SUCCEEDS("mkdir headers && mv spaced.cuh headers");
    EXPECT_PRINTS("<< < >> > \" << < 111 at spaced.cu:23\n", CC "-Iheaders spaced.cu && ./a.out");
}

static void failures(void) {
    start();
    EXPECT_SAYS(1, "bad.cu:2: ",
                "printf '__global__ void k() {\\nasm volatile(\"exit;\");\\n}' > bad.cu && "
                "touch bad.o && TMPDIR=../scratch " CC "-c -MD bad.cu");
    EXPECT_CONTAINS(shell_errors, "assembly");
    EXPECT_PRINTS("bad.cu\n", "ls -A ../scratch && ls bad*");

    EXPECT_PRINTS("1\nbad.cu\n", "echo 'int x = absent;' > bad.cu && " CC
                                 "-c bad.cu 2>&1 | grep -c 'bad.cu:1:9: error'; ls bad*");
}

/* Its source is saved as an editor on Windows might. Unfused, the square loses its last bit. */
static void an_old_project(void) {
    start();
    EXPECT_SUCCEEDS("sed -i 's/$/\\r/; 1s/^/\\xef\\xbb\\xbf/; 1s/nvcc/Andr\\xe9/' old.cu");
    EXPECT_PRINTS("threads 9, arch 350, 0x1p-12, 8 1\n",
                  "unset LD_LIBRARY_PATH; TMPDIR=../scratch make -s NVCC='" CC "' && ./old && "
                  "ls -A ../scratch");
    EXPECT_TEXT(shell_errors, "");
    EXPECT_SUCCEEDS("make -q");
    EXPECT_SAYS(1, "", "make -q -W device_only.h");
}

static void relocatable_code(void) {
    start();
    EXPECT_SUCCEEDS("echo '#define FACTOR 3' > factor.h && " CC
                    "-dc -I. main.cu total.cu triple.cu");
    EXPECT_PRINTS("1131\n", CC "main.o total.o triple.o && ./a.out");
    EXPECT_PRINTS("1131\n", CC "-lib triple.o total.o -o libparts.a && " CC
                               "main.o triple.o -L. -lparts -lparts && ./a.out");
    EXPECT_PRINTS("1131\n", "ld -r total.o triple.o -o both.o && ar qcT ../thin.a both.o && " CC
                            "main.o ../thin.a && ./a.out");

    EXPECT_PRINTS("1131\n", CC "-dlink main.o libparts.a -o linked.o && " CC
                               "main.o linked.o libparts.a && ./a.out");
    EXPECT_PRINTS("1131\n", "export LD_RUN_PATH=\"$(" CC "--toolkit)/lib64\" && "
                            "c++ main.o linked.o total.o -L\"$LD_RUN_PATH\" -lcudart && ./a.out");

    EXPECT_SAYS(1, "main.cu:10: ", CC "main.o total.o");
    EXPECT_CONTAINS(shell_errors, "triple");
    EXPECT_SAYS(1, "multiply defined", CC "main.o both.o triple.o");
    EXPECT_SUCCEEDS("test ! -e a.out");
}

static void a_shared_library(void) {
    start();
    EXPECT_SUCCEEDS(CC "-shared -x cu -g -O1 -std=c++14 -DWRONG -UWRONG -MD -MT all -MF rule "
                       "plugin.cpp -o plugin.so && grep -q '^all: plugin.cpp' rule");
    EXPECT_PRINTS("5 7 700\n", "unset LD_LIBRARY_PATH; " CC "loader.c -ldl && ./a.out");
    EXPECT_CONTAINS(shell_errors, "plugin.cpp:12");
    EXPECT_PRINTS("late\n", "unset LD_LIBRARY_PATH; ./a.out late");
}

static void cmake_package(void) {
    start();
    EXPECT_SUCCEEDS(
        "mkdir 'my headers' && echo '#define FACTOR (TWO + ONE)' > 'my headers/factor.h'");
    EXPECT_SUCCEEDS("cmake -B build -DKernelcast_DIR=\"$PACKAGE\" -G 'Unix Makefiles' && "
                    "cmake --build build && ctest --test-dir build --no-tests=error");
    EXPECT_PRINTS("1\n1141\n", "echo '#define FACTOR 4' > 'my headers/factor.h' && "
                               "cmake --build build | grep -c 'CUDA object' && build/main");
}

TEST_MAIN(TEST(wrong_usage), TEST(spellings), TEST(dependencies), TEST(inputs_are_safe),
          TEST(interruption), TEST(bytecode), TEST(unsupported_code), TEST(code_past_the_limits),
          TEST(beside_nvidias_toolkit), TEST(launches_with_spaces), TEST(failures),
          TEST(an_old_project), TEST(relocatable_code), TEST(a_shared_library), TEST(cmake_package))
