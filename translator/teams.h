/* A team of a GPU's work-items for each item, where each item walks a long row of its own. */
#ifndef TRANSLATOR_TEAMS_H
#define TRANSLATOR_TEAMS_H

#include "translator/passes.h"

enum { IR_TEAM = 32 }; /* members, which is the width of a warp */

/* For scalar code that does not cooperate, whose neighbours lie along the axis. If it gives true,
 * all the members of a team must run the function for one item. They take the trips of its long
 * loops by turns, and elsewhere all compute the same values. A member's number is its ID along
 * IR_LOOP_AXIS; a BARRIER, like a SHUFFLE, is for the team. No pass that moves loads may follow. */
bool ir_run_in_teams(ir_function *f, int axis);

#endif
