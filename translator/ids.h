/* A work-item's place in the range, in terms of the IR's own ids. All are i64. */
#ifndef TRANSLATOR_IDS_H
#define TRANSLATOR_IDS_H

#include "translator/build.h"

/* The value of an ID or QUERY opcode. */
ir_value ir_range_value(ir_function *f, kernel_op op, uint32_t axis);

/* For a kernel that cooperates: the item's position in its group, and the group's size. */
ir_value ir_item(ir_function *f);
ir_value ir_item_at(ir_function *f, const ir_value *local_ids);
ir_value ir_group_items(ir_function *f);

#endif
