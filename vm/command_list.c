// Lays out and interprets the results of a command list, in the same way for the runtime and for a back end.
#include "vm/command_list.h"

uint32_t mote_list_add_results(MoteCommandList *list, uint64_t count) {
    uint32_t first = list->result_count;
    list->lacks_memory = list->lacks_memory || count >= COUNT_IS_RESULT - first ||
                         !mote_reserve(&list->allocator, &list->results, (size_t)(first + count), sizeof(uint32_t));
    if (!list->lacks_memory) {
        memset(list->results + first, 0, (size_t)count * sizeof(uint32_t));
        list->result_count += (uint32_t)count;
    }
    return first;
}

static void set_wide_result(MoteCommandList *list, uint32_t index, uint64_t number) {
    mote_list_set_result(list, index, (uint32_t)number);
    mote_list_set_result(list, index + 1, (uint32_t)(number >> 32U));
}

void mote_list_open_account(MoteCommandList *list, uint32_t position, uint64_t passes_left, uint64_t work_left) {
    uint32_t account = list->accounts + position * ACCOUNT_WORDS;
    set_wide_result(list, account + ACCOUNT_PASSES_LEFT, passes_left);
    set_wide_result(list, account + ACCOUNT_WORK_LEFT, work_left);
}

// Returns false if the budget is too small.
static bool spend(uint64_t *budget, const uint32_t *words) {
    uint64_t used = (uint64_t)words[1] << 32U | words[0];
    bool is_enough = used <= *budget;
    *budget = is_enough ? *budget - used : 0;
    return is_enough;
}

// An account is charged only for what kernels count, so it may have more left than the runtime's own budget.
void mote_list_charge_range(const MoteCommandList *list, const MoteListedRun *run, uint32_t position,
                            const MoteDispatch *dispatch, MoteRange *range) {
    const uint32_t *usage = list->results + run->usage + (size_t)position * USAGE_WORDS;
    uint32_t faulted_run = list->results[list->accounts + position * ACCOUNT_WORDS + ACCOUNT_FAULTED_RUN];
    bool has_passes = spend(&range->passes_left, usage + USAGE_PASSES);
    bool has_work = !dispatch->work_left || spend(&dispatch->work_left[range->instance], usage + USAGE_WORK);
    if (!has_passes || !has_work) {
        range->fault = MOTE_FAULT_BUDGET;
    } else if (faulted_run != 0 && faulted_run <= run->number) {
        range->fault = MOTE_FAULT_LOOP;
    }
}
