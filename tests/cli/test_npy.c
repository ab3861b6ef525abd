/* Reading and writing .npy, against files that NumPy wrote. */
#include "tests/cli/shell.h"

#include <stdio.h>
#include <string.h>

#define SHOW RUN "show --range 1 "
#define CUBE RUN "cube --range 1 --unit vm "
#define FLOATS "-1.5 0.25\n"

/* Each array is printed and saved again, which must give NumPy's little-endian file exactly. */
static void every_dtype_in_either_byte_order(void) {
    static const struct {
        const char *type, *code, *values;
    } cases[] = {
        {"bool", "b1", "true false\n"},
        {"i8", "i1", "-127 126\n"},
        {"i16", "i2", "-32767 32766\n"},
        {"i32", "i4", "-2147483647 2147483646\n"},
        {"i64", "i8", "-9223372036854775807 9223372036854775806\n"},
        {"u8", "u1", "1 254\n"},
        {"u16", "u2", "1 65534\n"},
        {"u32", "u4", "1 4294967294\n"},
        {"u64", "u8", "1 18446744073709551614\n"},
        {"f16", "f2", FLOATS},
        {"f32", "f4", FLOATS},
        {"f64", "f8", FLOATS},
        {"bf16", "V2", FLOATS},
    };
    shell_start();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *code = cases[i].code;
        char text[256];
        snprintf(text, sizeof text,
                 "kernel k(x: %s[])\n $x 0 load $x 1 load print \"{} {}\"\n"
                 "$x 0 $x 0 load store\nend\n",
                 cases[i].type);
        shell_write("k.kca", text, strlen(text));
        int orders = code[1] == '1' || code[0] == 'V' ? 1 : 2;
        for (int big = 0; big < orders; big++)
            EXPECT_PRINTS(cases[i].values,
                          "kernelcast run k.kca -r 1 -u vm x=%s%s.npy --out x=copy.npy && "
                          "cmp copy.npy %s.npy",
                          code, big ? "_big" : "", code);
    }
}

static void versions(void) {
    shell_start();
    EXPECT_HOLDS("version2.npy", "1\n2\n3\n4\n");
    EXPECT_HOLDS("version3.npy", "1\n2\n3\n4\n");
}

static void fortran_order(void) {
    shell_start();
    const char *cube = "0\n1\n2\n10\n11\n12\n100\n101\n102\n110\n111\n112\n";
    EXPECT_PRINTS(cube, CUBE "x=cube.npy --overwrite");
    EXPECT_PRINTS(cube, CUBE "x=cube_fortran_big.npy --out x=next.npy");
    EXPECT_PRINTS("1\n2\n3\n11\n12\n13\n101\n102\n103\n111\n112\n113\n",
                  CUBE "x=next.npy --overwrite");
}

static void flat_arrays_keep_their_shapes(void) {
    shell_start();
    const char *text = "kernel k(x: i32[], y: i32[])\n var i: i64\n"
                       "global_id 2 2 mul global_id 1 add 3 mul global_id 0 add set $i\n"
                       "$y $i $x $i load store\nend\n";
    shell_write("k.kca", text, strlen(text));
#define COPY "kernelcast run k.kca -r 3x2x2 -u vm --out y=copy.npy "
    EXPECT_SAYS(1, "of rank 1; --flat passes", COPY "x=cube.npy");
    EXPECT_SUCCEEDS(COPY "--flat x=cube.npy && cmp copy.npy cube.npy");
    EXPECT_SAYS(0, "int32 (4, 3)", COPY "--flat x=cube.npy --shape y=4x3");
    EXPECT_SAYS(1, "with extent 10", COPY "--flat x=cube.npy --shape y=2x5");
    EXPECT_SAYS(1, "is in Fortran order", COPY "--flat x=cube_fortran_big.npy");
    EXPECT_SAYS(1, "but 'x' is i32[,,]", CUBE "--flat x=i4.npy --overwrite");
}

static void empty_and_scalar_arrays(void) {
    shell_start();
    EXPECT_SUCCEEDS(RUN "scale -r 0 by=2 x=empty.npy --out x=copy.npy && cmp copy.npy empty.npy");
    EXPECT_PRINTS("true 0 -300 0 0.125\n", RUN "scalars -r 1 flag=1 small=0 big=0 "
                                               "whole=scalar_i2_big.npy real=scalar_f8.npy");
    EXPECT_SAYS(1, "holds float16, which is for arrays only",
                RUN "scale -r 4 by=scalar_f2.npy x=b.npy --overwrite");
    EXPECT_SAYS(
        1, "huge.npy: ", /* 2 to the power 993 */
        "(head -c 128 scalar_f8.npy && printf '\\0\\0\\0\\0\\0\\0\\0\\176') > huge.npy && " RUN
        "scale -r 4 by=huge.npy x=b.npy --overwrite");
    EXPECT_CONTAINS(shell_errors, "out of its range");
    EXPECT_SUCCEEDS(RUN "scale -r 4 by=scalar_f8.npy x=b.npy --overwrite");
    EXPECT_HOLDS("b.npy", "1\n2\n3\n5\n");
    EXPECT_SAYS(1, "scalar_i2_big.npy: ",
                RUN "scalars -r 1 flag=1 small=scalar_i2_big.npy whole=0 big=0 real=0");
    EXPECT_SAYS(1, "'by' is a scalar", RUN "scale -r 4 by=a.npy x=b.npy --overwrite");
}

static void what_kernels_cannot_take(void) {
    shell_start();
    EXPECT_SAYS(1, "holds Python objects", SHOW "x=object.npy");
    EXPECT_SAYS(1, "holds a structured array", SHOW "x=structured.npy");
    EXPECT_SAYS(1, "holds complex numbers", SHOW "x=complex.npy");
    EXPECT_SAYS(1, "holds strings", SHOW "x=strings.npy");
    EXPECT_SAYS(1, "more than 6 dimensions", SHOW "x=rank7.npy");
    EXPECT_SAYS(1, "is a .npz archive", SHOW "x=archive.npz");
    EXPECT_SAYS(1, "is not a .npy file", SHOW "x=kernels.kca");
    EXPECT_SAYS(1, "Is a directory", SHOW "x=.");
    EXPECT_SAYS(1, "f8.npy holds float64, but 'x' is f32[]", SHOW "x=f8.npy");
    EXPECT_SAYS(1, "shape (2,), of rank 1, but 'x' is i32[,,]", CUBE "x=i4.npy --overwrite");
    EXPECT_SAYS(1, "one array in each file", "cat a.npy b.npy > two.npy && " SHOW "x=two.npy");
}

static void truncation(void) {
    shell_start();
    static const int sizes[] = {0, 3, 7, 9, 10, 60, 127, 128, 143};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        EXPECT_SAYS(1, "is truncated", "head -c %d a.npy > cut.npy && " SHOW "x=cut.npy", sizes[i]);
    EXPECT_SAYS(1, "has 15 of the 16 bytes of its data", "cat cut.npy | " SHOW "x=/dev/stdin");
}

/* The file holds one float, 2. */
static void write_with_header(const char *header) {
    char file[256];
    int size = snprintf(file, sizeof file, "\x93NUMPY\1%c%c%c%s%c%c%c\x40", 0, (int)strlen(header),
                        0, header, 0, 0, 0);
    shell_write("odd.npy", file, (size_t)size);
}

static void headers(void) {
#define UP_TO_SHAPE "{'descr': '<f4', 'fortran_order': False, 'shape': "
    static const char *const cases[][2] = {
        {UP_TO_SHAPE "(4611686018427387904,)}", "size in bytes overflows"},
        {UP_TO_SHAPE "(0, 4294967296, 4294967296)}", "size in bytes overflows"},
        {UP_TO_SHAPE "(99999999999999999999,)}", "an extent overflows"},
        {UP_TO_SHAPE "(1000000000000000,)}", "is truncated"},
        {UP_TO_SHAPE "(-1,)}", "an extent of 0 or more"},
        {UP_TO_SHAPE "(1 1)}", "damaged"},
        {UP_TO_SHAPE "(1,)", "damaged"},
        {UP_TO_SHAPE "(1,), 'colour': 1}", "the keys"},
        {"{'descr': '<f4', 'shape': (1,)}", "the keys"},
        {"{'fortran_order': 0}", "True or False"},
        {"{'descr': '<f4", "a dtype"},
        {"{'descr': '<f16'}", "dtype '<f16'"},
        {"", "damaged"},
    };
    shell_start();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_with_header(cases[i][0]);
        EXPECT_SAYS(1, cases[i][1], SHOW "x=odd.npy");
    }
    write_with_header("{\"shape\":(1L,),\"fortran_order\":True,\"descr\":\"=f4\"}");
    EXPECT_PRINTS("2\n", SHOW "x=odd.npy");
    shell_write("odd.npy", "\x93NUMPY\4\0", 8);
    EXPECT_SAYS(1, "version 4.0", SHOW "x=odd.npy");
    shell_write("odd.npy", "\x93NUMPY\2\0\xff\xff\xff\xff", 12);
    EXPECT_SAYS(1, "at most 1 MiB", SHOW "x=odd.npy");
}

TEST_MAIN(TEST(every_dtype_in_either_byte_order), TEST(versions), TEST(fortran_order),
          TEST(flat_arrays_keep_their_shapes), TEST(empty_and_scalar_arrays),
          TEST(what_kernels_cannot_take), TEST(truncation), TEST(headers))
