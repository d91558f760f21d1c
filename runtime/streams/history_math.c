// Interpolates particles with their earlier selves, which a merge join on their IDs finds.
//
// Particles keep their order, and newborns come last. So the survivors of a step are a subsequence of the particles
// before it, and they come in long runs, each of which is interpolated column by column.
#include "runtime/streams/history_math.h"

static const float TURN = 6.2831855F;

static void blend_words(uint32_t *restrict current, const uint32_t *restrict previous, size_t count, float blend) {
    for (size_t i = 0; i < count; i++) {
        current[i] = mote_blend_word(previous[i], current[i], blend);
    }
}

// An angle goes the shorter way round, so that one that wraps does not spin back.
static void blend_angles(uint32_t *current, const uint32_t *previous, size_t count, float blend) {
    for (size_t i = 0; i < count; i++) {
        float from = float_of(previous[i]);
        float change = float_of(current[i]) - from;
        from += fabsf(change) > TURN / 2 ? TURN * rintf(change / TURN) : 0;
        current[i] = mote_blend_word(bits_of(from), current[i], blend);
    }
}

// This is normalised linear interpolation, along the shorter arc. The components are a stride apart.
static void blend_quaternion(uint32_t *current, size_t stride, const uint32_t *previous, size_t previous_stride,
                             float blend) {
    float dot = 0;
    bool turns = false;
    for (size_t i = 0; i < 4; i++) {
        dot += float_of(previous[i * previous_stride]) * float_of(current[i * stride]);
        turns |= previous[i * previous_stride] != current[i * stride];
    }
    float between[4];
    float squares = 0;
    for (size_t i = 0; i < 4; i++) {
        float from = dot < 0 ? -float_of(previous[i * previous_stride]) : float_of(previous[i * previous_stride]);
        between[i] = from + (float_of(current[i * stride]) - from) * blend;
        squares += between[i] * between[i];
    }
    for (size_t i = 0; turns && squares > 0 && squares <= FLT_MAX && i < 4; i++) {
        current[i * stride] = bits_of(between[i] / sqrtf(squares));
    }
}

void mote_blend_pose(uint32_t pose[MOTE_POSE_WORDS], const uint32_t previous[MOTE_POSE_WORDS], float blend) {
    enum { ROTATION = MOTE_ENGINE_ROTATION - MOTE_ENGINE_POSITION, SCALE = MOTE_ENGINE_SCALE - MOTE_ENGINE_POSITION };
    blend_words(pose, previous, 3, blend);
    blend_quaternion(pose + ROTATION, 1, previous + ROTATION, 1, blend);
    blend_words(pose + SCALE, previous + SCALE, 3, blend);
}

static uint32_t *column_of(const MoteBlendJob *job, uint32_t column) {
    return mote_host_rows_at(job->rows, column, job->range);
}

// Interpolates `count` survivors from `row` on, which were at `previous_row` before the step.
static void blend_run(const MoteBlendJob *job, uint32_t row, uint32_t previous_row, uint32_t count) {
    const MoteTrack *track = job->track;
    for (uint32_t column = 0; column < track->moving_count; column += column == track->orientation ? 4 : 1) {
        uint32_t *current = column_of(job, column) + row;
        const uint32_t *previous = job->previous + (size_t)column * job->previous_count + previous_row;
        if (column == track->orientation) {
            for (uint32_t i = 0; i < count; i++) {
                blend_quaternion(current + i, job->rows->stride, previous + i, job->previous_count, job->blend);
            }
        } else if (column == track->rotation) {
            blend_angles(current, previous, count, job->blend);
        } else {
            blend_words(current, previous, count, job->blend);
        }
    }
}

// A newborn has no earlier self. It goes back along its velocity instead, no further than to its birth.
static void trace_back_newborns(const MoteBlendJob *job, uint32_t first, uint32_t end) {
    const MoteTrack *track = job->track;
    bool moves = track->position != MOTE_NONE && track->velocity != MOTE_NONE;
    for (uint32_t row = first; track->age != MOTE_NONE && row < end; row++) {
        uint32_t *age = column_of(job, track->age) + row;
        float seconds = fmaxf(0, fminf(job->lag, float_of(*age)));
        *age = bits_of(float_of(*age) - seconds);
        for (uint32_t axis = 0; moves && axis < 3; axis++) {
            uint32_t *position = column_of(job, track->position + axis) + row;
            float earlier = float_of(*position) - float_of(column_of(job, track->velocity + axis)[row]) * seconds;
            *position = isfinite(earlier) ? bits_of(earlier) : *position;
        }
    }
}

void mote_blend_particles(const MoteBlendJob *job) {
    const uint32_t *ids = column_of(job, job->track->moving_count);
    const uint32_t *previous_ids = job->previous + (size_t)job->track->moving_count * job->previous_count;
    uint32_t count = job->rows->ranges[job->range].count;
    uint32_t row = 0;
    for (uint32_t previous_row = 0; row < count && previous_row < job->previous_count; previous_row++) {
        uint32_t most = mote_min(count - row, job->previous_count - previous_row);
        uint32_t run = 0;
        while (run < most && ids[row + run] == previous_ids[previous_row + run]) {
            run++;
        }
        if (run > 0) {
            blend_run(job, row, previous_row, run);
        }
        row += run;
        previous_row += run; // The particle there has died.
    }
    trace_back_newborns(job, row, count);
}
