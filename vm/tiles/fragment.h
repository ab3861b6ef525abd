/* The step that `mma` becomes for tensor cores. It multiplies *fragments*, which the 32 items of a
 * subgroup hold between them as PTX's mma.sync.m16n8 has them. It pops four u32 of a, two of b and
 * four sums, and pushes the new sums. Each u32 packs neighbours along K. Item 4g + t has, as [row,
 * column], with K in words:
 *
 *     a      [g, t]   [g + 8, t]   [g, t + 4]    [g + 8, t + 4]
 *     b      [t, g]   [t + 4, g]
 *     sums   [g, 2t]  [g, 2t + 1]  [g + 8, 2t]   [g + 8, 2t + 1]
 *
 * The step's type is that of the sums, and `to` that of the factors, with f32 standing for tf32. */
#ifndef VM_TILES_FRAGMENT_H
#define VM_TILES_FRAGMENT_H

enum { VM_FRAGMENT_ROWS = 16, VM_FRAGMENT_COLUMNS = 8, VM_FRAGMENT_WORDS = 8 };
enum { VM_FRAGMENT_A = 4, VM_FRAGMENT_B = 2, VM_FRAGMENT_SUMS = 4 }; /* values in each item */
enum { VM_FRAGMENT_OPERANDS = VM_FRAGMENT_A + VM_FRAGMENT_B + VM_FRAGMENT_SUMS };

#endif
