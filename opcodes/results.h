// The results of a command list (see vm/command_list.h): what a device's kernels leave for each other and for the
// host. This file is both C11 and OpenCL C.
#ifndef MOTE_OPCODES_RESULTS_H
#define MOTE_OPCODES_RESULTS_H

// A count operand is either a number below this bit, or this bit and the index of the result that holds the number.
#define COUNT_IS_RESULT 0x80000000U

// It has no branch, so that a compiler can read it once for a whole work-group.
LANE_FN uint32_t count_of(GLOBAL const uint32_t *results, uint32_t operand) {
    uint32_t is_result = 0U - (operand >> 31U);
    return (results[operand & ~COUNT_IS_RESULT & is_result] & is_result) | (operand & ~is_result);
}

// An instance's account lasts through the list. It has the number of the first run in which the instance faulted, or 0,
// and its budgets. A 64-bit number takes two words, the low one first.
enum { ACCOUNT_FAULTED_RUN, ACCOUNT_PASSES_LEFT, ACCOUNT_WORK_LEFT = 3, ACCOUNT_WORDS = 5 };
// What one run has taken from those budgets. Without a limit, that stays 0.
enum { USAGE_PASSES, USAGE_WORK = 2, USAGE_WORDS = 4 };

// The events that one instance sent to one table in one run: the index of the first, their number, and the births that
// they ask for, which saturate at 2^32 - 1. They are in the order of their rows, and then of their sites.
enum { EVENT_LIST_FIRST, EVENT_LIST_COUNT, EVENT_LIST_BIRTHS, EVENT_LIST_WORDS };
enum {
    EVENT_INDEX, // The sender's index among the elements that ran.
    EVENT_SITE,
    EVENT_BIRTHS,
    EVENT_BIRTHS_BEFORE, // The births of the earlier events in its list.
    EVENT_PAYLOAD,       // The payload ends the event.
};

#endif
