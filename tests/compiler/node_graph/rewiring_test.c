// Moves a graph's links at random, as a user of an editor might. Values then become shared across branches and loops,
// or form cycles. Either the graph compiles and the optimiser changes no result, or the error names a node.
#include <string.h>

#include "mote/world.h"
#include "tests/compiler/node_graph/kit.h"
#include "tests/support/dice.h"
#include "tests/support/seeds.h"
#include "tests/support/suite.h"

enum { MOVES = 40 };

// All numbers in this source are ints, so that most moved links still have the right type.
static const char SOURCE[] = "system_update {\n"
                             "    int System.X; int System.Y; int System.Passes;\n"
                             "    int a = Engine.Step + random_int(0, 9);\n"
                             "    for (int i = a & 1; ((i + System.X) & 7) != 7; i += 1 + (System.Y & 1)) {\n"
                             "        System.Passes++;\n"
                             "        if (System.Passes % 16 == 0) break;\n"
                             "        int b = random_int(i, 99) ^ System.X;\n"
                             "        if ((b & 3) == 0) continue;\n"
                             "        else if ((b + a) % 3 == 1) System.X += b * System.Y;\n"
                             "        else System.Y ^= hash(System.X - i);\n"
                             "        for (int j = 0; j < 2; j++) System.X -= random_int(0, 50) + System.Y;\n"
                             "    }\n"
                             "    System.Y += System.X * a;\n"
                             "}\n";

// Returns the position of the id in a randomly chosen link from a value.
static const char *some_source(const char *text, Dice *dice) {
    const char *chosen = NULL;
    int count = 0;
    for (const char *end = text; (end = strstr(end + 1, ".out\"")) != NULL;) {
        chosen = dice_below(dice, ++count) == 0 ? end : chosen;
    }
    while (chosen && chosen[-1] != '"') {
        chosen--;
    }
    return chosen;
}

static Text move_a_link(const char *text, Dice *dice) {
    const char *old = some_source(text, dice);
    const char *other = some_source(text, dice);
    ck_assert(old != NULL && other != NULL);
    Text moved = {0};
    text_print(&moved, "%.*s%.*s%s", (int)(old - text), text, (int)strcspn(other, "."), other, strchr(old, '.'));
    return moved;
}

// The limit on loop passes is low, so that a loop that has become endless faults soon.
static uint64_t hash_after_steps(MoteCompileDesc source, bool skip_optimizer) {
    source.skip_optimizer = skip_optimizer;
    MoteEffect *effect = compile_effect(source);
    MoteWorld *world = mote_world_create(&(MoteWorldDesc){.thread_count = 1, .loop_pass_limit = 500}, NULL);
    MoteInstance instance = mote_instance_create(world, effect, NULL, NULL);
    uint64_t hash = 0;
    ck_assert(mote_world_step(world, 1, NULL) && mote_world_step(world, 1, NULL));
    ck_assert(mote_instance_hash(world, instance, &hash, NULL));
    mote_world_destroy(world);
    mote_effect_destroy(effect);
    return hash;
}

START_TEST(a_rewired_graph_runs_or_names_a_node) {
    Dice dice = {(uint64_t)_i};
    MoteBytes original = write_graph(source_text(SOURCE), NULL);
    Text graph = {0};
    text_add(&graph, original.data, original.size);
    int kept = 0;
    for (int move = 0; move < MOVES; move++) {
        Text moved = move_a_link(graph.data, &dice);
        MoteCompileDesc source = source_graph(moved.data);
        MoteBytes mtfx = {0};
        MoteError error;
        if (mote_compile(&source, &mtfx, &error)) {
            ck_assert_uint_eq(hash_after_steps(source, true), hash_after_steps(source, false));
            text_release(&graph);
            graph = moved;
            kept++;
        } else {
            ck_assert_msg(strstr(error.message, "error: node '") && !strchr(error.message, '#'), "%s", error.message);
            text_release(&moved);
        }
        mote_bytes_release(&mtfx);
    }
    ck_assert(kept > 0 && kept < MOVES);
    text_release(&graph);
    mote_bytes_release(&original);
}
END_TEST

void add_tests(TCase *tests) { add_seeded_test(tests, a_rewired_graph_runs_or_names_a_node, 12); }
