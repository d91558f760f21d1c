// The helpers that a stage's kernel may call: they read its instance, its columns and its births from the plan.

#define STAGE_PARAMETERS                                                                                               \
    COMMAND_PARAMETERS, global uchar *restrict alive, global const uint *restrict strips,                              \
        global const float *restrict curves

// The instance's values follow its segment, in the order of the stage's `usage.inputs`.
LANE_FN global const uint *inputs_of(Tile tile) {
    return (global const uint *)((global const StageSegment *)tile.segment + 1);
}

LANE_FN global const View *views_of(global const StageArguments *arguments) {
    return (global const View *)(arguments + 1);
}

// Returns one of the two columns of a slot that has a read copy. Each pair of offsets is read as a View, since Mesa
// 22.3 keeps the old stride when it indexes a pointer that has been cast.
LANE_FN global uint *copied_column(global uint *buffer, global const View *views_end, uint number) {
    const View pair = views_end[number / 2];
    return buffer + (number % 2 ? pair.stride : pair.offset);
}

// A kernel calls this after it has read the values that its work-group shares. A compiler would otherwise move those
// reads to where they are used, and one that runs work-items as SIMD lanes would then gather every column instead of
// loading it. PoCL does that too for any value from before this that depends on a count, so counts are read after it.
LANE_FN void end_shared_reads(void) { barrier(CLK_LOCAL_MEM_FENCE); }

// Reads a row of an instance's range, which has `rows` rows from `start` on. A row outside the range reads as zero.
LANE_FN uint read_row(global const uint *column, uint start, uint rows, uint row) {
    return row < rows ? column[(size_t)start + row] : 0U;
}

// Returns an element's DeltaTime: the word in `column` for a newborn, and the step's for any other.
//
// A tile without newborns loads from the first column instead and ignores the word, because a processor's masked load
// is slow on memory that was never written. The result is selected with bit masks, because a conditional operator keeps
// PoCL from vectorising the stage on AVX2.
LANE_FN float delta_time_of(Tile tile, StageSegment range, Columns elements, uint column, uint index, size_t row) {
    bool has_newborn = tile.first + (uint)get_local_size(0) > range.old_count;
    uint own = column_of(elements, has_newborn ? column : 0U)[row];
    uint is_old = index < range.old_count ? ~0U : 0U;
    return as_float((as_uint(range.delta_time) & is_old) | (own & ~is_old));
}

// Births

typedef struct Birth {
    MoteBirths births;         // The run of births that the newborn belongs to.
    global const uint *source; // Its Source values, or 0 if it has no parent.
} Birth;

// Of `count` items that are `pitch` words apart and begin with rising numbers, returns the last that is at most
// `number`.
LANE_FN global const uint *last_up_to(global const uint *items, uint count, uint pitch, uint number) {
    for (; count > 1; count -= count / 2) {
        global const uint *middle = items + (size_t)(count / 2) * pitch;
        items = *middle <= number ? middle : items;
    }
    return items;
}

// The first newborns are those that the host has planned. Those of the events in each feed follow, and are born at the
// end of the step.
LANE_FN Birth birth_of(global const uint *plan, global const uint *results, global const StageArguments *arguments,
                       StageSegment range, uint source_words, uint index) {
    Birth birth;
    if (index < range.known_births) {
        const uint pitch = sizeof(MoteBirths) / sizeof(uint);
        global const uint *runs = plan + arguments->births + (size_t)range.first_births * pitch;
        birth.births = *(global const MoteBirths *)last_up_to(runs, range.births_count, pitch, index);
        global const uint *source = plan + arguments->sources + (size_t)birth.births.source * source_words;
        birth.source = birth.births.source == MOTE_NO_SOURCE ? 0 : source;
        return birth;
    }
    uint rest = index - range.known_births;
    global const uint *list = results;
    for (uint feed = 0; feed < arguments->feed_count; feed++) {
        list = results + plan[arguments->feeds + feed] + range.rows.position * EVENT_LIST_WORDS;
        if (rest < list[EVENT_LIST_BIRTHS]) {
            break;
        }
        rest -= list[EVENT_LIST_BIRTHS];
    }
    global const uint *event = last_up_to(results + list[EVENT_LIST_FIRST] + EVENT_BIRTHS_BEFORE,
                                          list[EVENT_LIST_COUNT], EVENT_PAYLOAD + source_words, rest) -
                               EVENT_BIRTHS_BEFORE;
    MoteBirths births = {index - (rest - event[EVENT_BIRTHS_BEFORE]), event[EVENT_BIRTHS], 0, 1.0F, 0.0F, 1.0F, 0};
    birth.births = births;
    birth.source = event + EVENT_PAYLOAD;
    return birth;
}

LANE_FN uint read_source(Birth birth, uint slot) { return birth.source ? birth.source[slot] : 0U; }
