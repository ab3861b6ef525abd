/* Stages cover each item of each pass once, in order of passes, and cut no group. */
#include "scheduler/stages.h"

#include "tests/harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 48, PASSES = 3 };

static int8_t runs[MOST][MOST][MOST];

static void run(const portion *stage, const portion *all, const uint64_t *groups) {
    int wrong = 0;
    vm_slice box = stage->box;
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        box.begin[a] -= all->box.begin[a], box.end[a] -= all->box.begin[a];
        wrong += box.begin[a] % (int64_t)groups[a] || box.begin[a] >= box.end[a];
    }
    for (int64_t pass = stage->first_pass; pass < stage->end_pass; pass++)
        for (int64_t x = box.begin[0]; x < box.end[0]; x++)
            for (int64_t y = box.begin[1]; y < box.end[1]; y++)
                for (int64_t z = box.begin[2]; z < box.end[2]; z++)
                    wrong += runs[x][y][z]++ != pass;
    EXPECT_INT(wrong, 0);
}

static void stages_cover_the_launch(void) {
    static const unsigned features[] = {0, VM_COOPERATES, VM_COOPERATES | VM_MAY_WAIT};
    unsigned seed = 1;
    for (int round = 0; round < 90; round++) {
        uint64_t words[VM_WORD_PARAMETERS] = {0};
        vm_function kernel = {.features = features[round % 3]};
        for (int a = 0; a < KERNEL_MAX_AXES; a++) {
            words[VM_WORD_OFFSET + a] = (uint64_t)(rand_r(&seed) % 20 - 10);
            words[VM_WORD_GROUP + a] = kernel.features ? 1 + rand_r(&seed) % 3 : 1;
            words[VM_WORD_SIZE + a] =
                words[VM_WORD_GROUP + a] * (1 + rand_r(&seed) % (MOST / words[VM_WORD_GROUP + a]));
        }
        portion all = portion_of_all(words, PASSES);
        vm_launch launch = {.kernel = &kernel, .words = words};
        double left = portion_items(&all);
        memset(runs, 0, sizeof runs);
        for (stages s = stages_start(&launch, &all); !stages_are_done(&s);) {
            EXPECT(stages_items_left(&s) == left);
            portion stage =
                stages_peek(&s, rand_r(&seed) % 8 ? 1.0 + rand_r(&seed) % 9000 : INFINITY);
            EXPECT(round % 3 < 2 || vm_slice_items(&stage.box) == vm_slice_items(&all.box));
            run(&stage, &all, &words[VM_WORD_GROUP]);
            left -= portion_items(&stage);
            stages_advance(&s, &stage);
        }
        EXPECT(left == 0);
    }
}

TEST_MAIN(TEST(stages_cover_the_launch))
