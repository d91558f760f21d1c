// A stencil is a read at a fixed offset from the current cell. It needs no index, and it obeys the grid's edge rule.
#include <stdio.h>
#include <string.h>

#include "backends/cpu/kernels/kernels.h"
#include "tests/backends/cpu/code_table.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"

static const char *const EDGES[] = {"clamp", "wrap", "zero"};
static const int SIZES[][3] = {{512, 3, 2}, {37, 9, 4}, {1, 300, 2}, {700, 1, 1}, {16, 32, 3}};
static const int OFFSETS[][3] = {{0, 0, 0},   {1, 0, 0},     {-1, 1, 0},   {0, -1, 1},
                                 {-5, 2, -1}, {40, -400, 7}, {-700, 0, 0}, {1 << 30, -(1 << 30), 0}};
enum { SIZE_COUNT = sizeof SIZES / sizeof *SIZES, OFFSET_COUNT = sizeof OFFSETS / sizeof *OFFSETS };

// Returns the coordinate that is read, or -1 if the read gives zero.
static int coordinate(MoteEdge edge, int wanted, int size) {
    if (wanted >= 0 && wanted < size) {
        return wanted;
    }
    return edge == MOTE_EDGE_ZERO   ? -1
           : edge == MOTE_EDGE_WRAP ? (wanted % size + size) % size
           : wanted < 0             ? 0
                                    : size - 1;
}

// Returns one more than the index of the cell that is read, or 0 for none.
static int number_read(MoteEdge edge, const int *size, const int *offset, int cell) {
    int x = coordinate(edge, cell % size[0] + offset[0], size[0]);
    int y = coordinate(edge, cell / size[0] % size[1] + offset[1], size[1]);
    int z = coordinate(edge, cell / size[0] / size[1] + offset[2], size[2]);
    return x < 0 || y < 0 || z < 0 ? 0 : 1 + x + size[0] * (y + size[1] * z);
}

static void assert_needs_no_index(const MoteEffect *effect) {
    const MoteHandlerTable *handlers = &mote_cpu_kernels(MOTE_ISA_BEST)->handlers;
    MoteArena arena = {.allocator = mote_allocator_or_default(NULL)};
    MoteCpuPlan plans[MOTE_IR_VARIANT_COUNT] = {0};
    MoteInternTable code = code_table_in(&arena);
    ck_assert(mote_cpu_plan(plans, effect, &effect->stages[effect->stage_count - 1], handlers, &code, &arena));
    const MoteCpuPlan plan = plans[MOTE_IR_SINGLE];
    for (uint32_t i = 0; i < plan.instruction_count; i++) {
        ck_assert(plan.instructions[i].run != handlers->ops[MOTE_IR_read]);
    }
    for (uint32_t i = 0; i < plan.varyings.count; i++) {
        ck_assert_int_ne(plan.varyings.items[i].storage, MOTE_STORAGE_ENGINE);
    }
    mote_arena_release(&arena);
}

START_TEST(a_stencil_reads_the_cell_that_the_edge_rule_names) {
    MoteEdge edge = (MoteEdge)(_i / SIZE_COUNT);
    const int *size = SIZES[_i % SIZE_COUNT];
    char text[1024];
    snprintf(text, sizeof text,
             "user int3 offset = 0;\n"
             "grid G(size: int3(%d, %d, %d), edge: %s) { int Number; int Beside; }\n"
             "emitter E(capacity: 0) {\n"
             "    stage Count(over: G) { G.Number = Engine.ExecIndex + 1; }\n"
             "    stage Look(over: G) {\n"
             "        G.Beside = G[Engine.Cell - int3(0, User.offset.yz)].Number;\n"
             "        G.Number = G[Engine.Cell + User.offset].Number;\n"
             "    }\n"
             "}\n",
             size[0], size[1], size[2], EDGES[edge]);
    Play play = play_begin(source_text(text), configuration_fastest());
    assert_needs_no_index(play.effect);
    play_add_instance(&play, 1); // Its cells do not begin at row 0.
    for (int i = 0; i < OFFSET_COUNT; i++) {
        const int *offset = OFFSETS[i];
        play_set_all(&play, "offset", (double[]){offset[0], offset[1], offset[2]}, 3);
        play_steps(&play, 1, 1);
        Values numbers = play_read(&play, "G", "Number");
        Values beside = play_read(&play, "G", "Beside");
        int wrong = 0;
        for (int cell = 0; cell < size[0] * size[1] * size[2]; cell++) {
            wrong += numbers.at[cell] != number_read(edge, size, offset, cell);
            wrong += beside.at[cell] != number_read(edge, size, (int[]){0, -offset[1], -offset[2]}, cell);
        }
        ck_assert_msg(wrong == 0, "%d wrong at offset %d", wrong, i);
    }
    play_end(&play);
}
END_TEST

static void run_two_steps(Play *play, void *context) {
    (void)context;
    play_steps(play, 2, 1);
}

START_TEST(an_index_that_only_looks_like_a_stencil_is_computed) {
    static const char text[] =
        "grid G(size: int2(40, 40), edge: zero) { float Heat; }\n"
        "grid Wider(size: int2(41, 40)) { float Heat; }\n"
        "emitter E(capacity: 0) {\n"
        "    stage Warm(over: G) { G.Heat += random(); }\n"
        "    stage WarmWider(over: Wider) { Wider.Heat += random(); }\n"
        "    stage Look(over: G, iterations: 2) {\n"
        "        int2 c = Engine.Cell;\n"
        "        float sum = G[c.yx].Heat + G[c.xx].Heat + G[c * 2].Heat + G[3 - c].Heat + Wider[c + 1].Heat\n"
        "                  + G[min(c + 2, 20)].Heat + G[max(c - 2, 0) + 1].Heat + G[c + c.y].Heat;\n"
        "        int2 last = c;\n"
        "        for (int y = -2; y < c.x % 4; y++) {\n"
        "            last = c + int2(1, y);\n"
        "            for (int x = -1; x <= 1; x++) sum = sum * 0.5 + G[c + int2(x, y) - 1].Heat;\n"
        "        }\n"
        "        G.Heat = sum * 0.1 + G[last].Heat;\n"
        "    }\n"
        "}\n";
    play_on(configurations_on_processor(), source_text(text), run_two_steps, NULL);
}
END_TEST

// The outer loop soon narrows the block to its first lanes, and the end of the inner loop widens it again.
START_TEST(a_stencil_serves_the_few_cells_that_are_left_in_a_loop) {
    static const char text[] = "grid G(size: int2(64, 16), edge: wrap) { float Heat; }\n"
                               "emitter E(capacity: 0) {\n"
                               "    stage Warm(over: G) { G.Heat += random(); }\n"
                               "    stage Look(over: G) {\n"
                               "        float sum = 0;\n"
                               "        for (int y = 0; y < (Engine.ExecIndex % 512 < 9 ? 7 : 1); y++) {\n"
                               "            float below = G[Engine.Cell + int2(0, y)].Heat;\n"
                               "            float beside = G[Engine.Cell + int2(y, y)].Heat;\n"
                               "            for (int k = 0; k < Engine.Cell.x % 3; k++) sum += beside;\n"
                               "            sum = sum * 0.5 + below;\n"
                               "        }\n"
                               "        G.Heat = sum * 0.1;\n"
                               "    }\n"
                               "}\n";
    play_on(configurations_on_processor(), source_text(text), run_two_steps, NULL);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_stencil_reads_the_cell_that_the_edge_rule_names, 0, 3 * SIZE_COUNT);
    tcase_add_test(tests, an_index_that_only_looks_like_a_stencil_is_computed);
    tcase_add_test(tests, a_stencil_serves_the_few_cells_that_are_left_in_a_loop);
}
