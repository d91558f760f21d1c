// Tests that a graph does what the equivalent source does, above all in when a value with several users is evaluated.
#include <math.h>
#include <string.h>

#include "tests/compiler/node_graph/kit.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"

#define SET(id, name) "{'id': '" id "', 'kind': 'set', 'name': '" name "'}"
#define ADD(id, name) "{'id': '" id "', 'kind': 'set', 'operator': 'add', 'name': '" name "'}"
#define X "Particles.Velocity.x"
#define Y "Particles.Velocity.y"
#define Z "Particles.Velocity.z"
#define RANDOM(id) "{'id': '" id "', 'kind': 'call', 'name': 'random'}"
// for (int i = 0; i < 3; i++), with one `get` for the test and whatever else is linked to it.
#define LOOP                                                                                                           \
    "{'id': 'loop', 'kind': 'loop'}, {'id': 'var', 'kind': 'declare', 'name': 'i', 'type': 'int'},"                    \
    "{'id': 'i', 'kind': 'get', 'name': 'i'}, {'id': 'more', 'kind': 'less', 'inputs': {'b': 3}},"                     \
    "{'id': 'up', 'kind': 'set', 'name': 'i', 'operator': 'add', 'inputs': {'value': 1}}"
#define LOOP_LINKS " loop.first>var i>more.a more>loop.test loop.step>up"

typedef struct Case {
    Body body;
    const char *twin;
    float velocity[3]; // The velocity after one step, or NAN where it is random.
} Case;

// clang-format off
static const Case CASES[] = {
    // One random node feeds two actions the same number, and two nodes give two numbers.
    {{RANDOM("r") "," SET("x", X) "," SET("y", Y), "start>x x>y r>x.value r>y.value"},
     "float r = random(); " X " = r; " Y " = r;",
     {NAN, NAN, 0}},
    {{RANDOM("r") ", {'id': 'd', 'kind': 'subtract'}," SET("x", X), "start>x r>d.a r>d.b d>x.value"},
     "float r = random(); " X " = r - r;",
     {0, 0, 0}},
    {{RANDOM("r") "," RANDOM("s") ", {'id': 'd', 'kind': 'subtract'}," SET("x", X), "start>x s>d.b r>d.a d>x.value"},
     X " = random() - random();",
     {NAN, 0, 0}},
    // Shared values that one action needs are evaluated in the order of their pins, before the unshared values.
    {{RANDOM("s") "," RANDOM("r") "," RANDOM("t") ", {'id': 'v', 'kind': 'make', 'type': 'float3'},"
      SET("x", "Particles.Velocity") "," ADD("y", Y) "," ADD("z", Z),
      "start>x x>y y>z s>v.c r>v.b t>v.a v>x.value s>y.value r>z.value"},
     "float r = random(); float s = random(); Particles.Velocity = float3(random(), r, s); " Y " += s; " Z " += r;",
     {NAN, NAN, NAN}},
    // A shared `get` keeps the value from before a `set`; a name in a pin reads anew.
    {{"{'id': 'old', 'kind': 'get', 'name': 'Particles.Mass'}," ADD("grow", "Particles.Mass") ","
      SET("x", X) ", {'id': 'y', 'kind': 'set', 'name': '" Y "', 'inputs': {'value': 'Particles.Mass'}}",
      "start>grow grow>x x>y old>grow.value old>x.value"},
     "float old = Particles.Mass; Particles.Mass += old; " X " = old; " Y " = Particles.Mass;",
     {1, 2, 0}},
    // The first user is in a branch that is not taken.
    {{"{'id': 'm', 'kind': 'add', 'inputs': {'a': 'Particles.Mass', 'b': 4}},"
      "{'id': 'if', 'kind': 'branch', 'inputs': {'test': false}}," SET("x", X) "," SET("y", Y) "," SET("z", Z),
      "start>if if.then>x if.else>y if>z m>x.value m>y.value m>z.value"},
     "float m = Particles.Mass + 4; if (false) " X " = m; else " Y " = m; " Z " = m;",
     {0, 5, 5}},
    // A value that a loop's test and body share is evaluated again in each iteration.
    {{LOOP "," ADD("x", X), "start>loop loop.body>x i>x.value" LOOP_LINKS},
     "for (int i = 0; i < 3; i++) " X " += i;",
     {3, 0, 0}},
    // A value that the body shares with what follows the loop is evaluated before the loop.
    {{LOOP ", {'id': 'm', 'kind': 'get', 'name': 'Particles.Mass'}," ADD("grow", "Particles.Mass") ","
      SET("x", X) ", {'id': 'y', 'kind': 'set', 'name': '" Y "', 'inputs': {'value': 'Particles.Mass'}}",
      "start>loop loop.body>grow loop>x x>y m>grow.value m>x.value" LOOP_LINKS},
     "float m = Particles.Mass; for (int i = 0; i < 3; i++) Particles.Mass += m; " X " = m; " Y " = Particles.Mass;",
     {1, 4, 0}},
    // A random value that is shared within the body is drawn again in each iteration.
    {{LOOP "," RANDOM("r") "," ADD("x", X) "," ADD("y", Y), "start>loop loop.body>x x>y r>x.value r>y.value" LOOP_LINKS},
     "for (int i = 0; i < 3; i++) { float r = random(); " X " += r; " Y " += r; }",
     {NAN, NAN, 0}},
    // A value that the body and the `step` flow share is available even after a `continue`.
    {{"{'id': 'loop', 'kind': 'loop'}, {'id': 'more', 'kind': 'less', 'inputs': {'a': '" X "', 'b': 5}},"
      "{'id': 'two', 'kind': 'add', 'inputs': {'a': 'Particles.Mass', 'b': 1}}, {'id': 'on', 'kind': 'continue'},"
      ADD("x", X) "," ADD("y", Y),
      "start>loop more>loop.test loop.body>on on>y loop.step>x two>x.value two>y.value"},
     "for (; " X " < 5; " X " += Particles.Mass + 1) continue;",
     {6, 0, 0}},
    // The output of a `declare` is the variable, whatever has been assigned since.
    {{"{'id': 'v', 'kind': 'declare', 'name': 'v', 'type': 'float', 'inputs': {'value': 2}}," SET("x", X) ","
      ADD("double", "v") "," SET("y", Y),
      "start>v v>x x>double double>y v.out>x.value v.out>double.value v.out>y.value"},
     "float v = 2; " X " = v; v += v; " Y " = v;",
     {2, 4, 0}},
    // A link overrides what its pin holds.
    {{"{'id': 'x', 'kind': 'set', 'name': '" X "', 'inputs': {'value': 1}}, {'id': 'c', 'kind': 'value', 'value': 7}",
      "start.next>x.run c.out>x.value"},
     X " = 7;",
     {7, 0, 0}},
    // A decimal point makes a literal a float, and so does an explicit type.
    {{"{'id': 'a', 'kind': 'divide', 'inputs': {'a': 'Engine.Step', 'b': 2}},"
      "{'id': 'b', 'kind': 'divide', 'inputs': {'a': 'Engine.Step', 'b': 2.0}},"
      "{'id': 'c', 'kind': 'divide', 'inputs': {'a': 'Engine.Step', 'b': {'type': 'float', 'value': 4}}},"
      SET("x", X) "," SET("y", Y) "," SET("z", Z),
      "start>x x>y y>z a>x.value b>y.value c>z.value"},
     X " = Engine.Step / 2; " Y " = Engine.Step / 2.0; " Z " = Engine.Step / 4.0;",
     {0, 0.5f, 0.25f}},
    // This literal is just above the midpoint of two floats. Rounding it to a double first would give the lower one.
    {{"{'id': 'x', 'kind': 'set', 'name': '" X "', 'inputs': {'value': 1.00000005960464477539062500001}}", "start>x"},
     X " = 1.0000001;",
     {1.0000001f, 0, 0}},
};
// clang-format on

static void step_and_read_velocity(Play *play, void *velocity) {
    play_steps(play, 1, 1);
    memcpy(velocity, play_read(play, "E", "Velocity").at, 3 * sizeof(double));
}

START_TEST(a_graph_does_what_its_equivalent_source_does) {
    Text graph = effect_of("", CASES[_i].body);
    Text twin = twin_of("", CASES[_i].twin);
    double found[3];
    double of_twin[3];
    play_on(configurations_on_processor(), source_graph(graph.data), step_and_read_velocity, found);
    play_on((Configurations){.count = 1}, source_text(twin.data), step_and_read_velocity, of_twin);
    for (int axis = 0; axis < 3; axis++) {
        float expected = CASES[_i].velocity[axis];
        ck_assert_double_eq(found[axis], of_twin[axis]);
        ck_assert_msg(isnan(expected) ? found[axis] != 0 : found[axis] == (double)expected, "axis %d is %g", axis,
                      found[axis]);
    }
    text_release(&graph);
    text_release(&twin);
}
END_TEST

START_TEST(one_get_can_hand_a_curve_to_two_modules) {
    Text graph = effect_of(
        "{'kind': 'curve', 'name': 'C', 'type': 'float', 'keys': [{'time': 0, 'value': 0}, {'time': 1, 'value': 8}]},"
        "{'kind': 'module', 'name': 'M', 'inputs': [{'kind': 'curve', 'type': 'float', 'name': 'c'},"
        "  {'type': 'float', 'name': 'run', 'default': 0.5}], 'graph': {'nodes': [{'id': 's', 'kind': 'start'},"
        "  {'id': 'at', 'kind': 'call', 'name': 'c', 'inputs': {'a': 'run'}}," ADD(
            "x", X) "],"
                    "  'links': [{'from': 's', 'to': 'x'}, {'from': 'at', 'to': 'x.value'}]}},",
        (Body){"{'id': 'c', 'kind': 'get', 'name': 'C'}, {'id': 'q', 'kind': 'value', 'value': 0.25},"
               "{'id': 'm', 'kind': 'module', 'name': 'M'}, {'id': 'n', 'kind': 'module', 'name': 'M', 'alias': 'N'}",
               "start>m m>n.run c>m.c c>n.c q>n.run"});
    double velocity[3];
    play_on((Configurations){.count = 1}, source_graph(graph.data), step_and_read_velocity, velocity);
    ck_assert_double_eq(velocity[0], 4 + 2);
    text_release(&graph);
}
END_TEST

START_TEST(a_declaration_can_hold_a_graph_with_shared_values) {
    Text graph = document_of(
        "{'kind': 'emitter', 'name': 'E', 'settings': {'capacity': {'nodes': [{'id': 'r', 'kind': 'result'},"
        "  {'id': 'side', 'kind': 'add', 'inputs': {'a': 'N', 'b': 1}}, {'id': 'area', 'kind': 'multiply'}], 'links': ["
        "  {'from': 'side', 'to': 'area.a'}, {'from': 'side', 'to': 'area.b'}, {'from': 'area', 'to': 'r.value'}]}}},"
        "{'kind': 'const', 'name': 'N', 'type': 'int', 'value': {'type': 'int', 'value': 6.0}}");
    MoteEffect *effect = compile_effect(source_graph(graph.data));
    ck_assert_uint_eq(mote_effect_table(effect, 0)->capacity, 49);
    mote_effect_destroy(effect);
    text_release(&graph);
}
END_TEST

static void play_a_while(Play *play, void *hash) {
    play_set(play, "count", 300);
    play_steps(play, 200, 1.0f / 60);
    ck_assert_uint_gt(play_counts(play, "Drops").born, play_read(play, "Drops", "Position").rows);
    *(uint64_t *)hash = play_hash(play);
}

START_TEST(the_fountain_graph_matches_the_fountain_source) {
    uint64_t hashes[2];
    play_on(configurations_main(), source_file(EXAMPLE("fountain.json")), play_a_while, &hashes[0]);
    play_on((Configurations){.count = 1}, source_file(EXAMPLE("fountain.mote")), play_a_while, &hashes[1]);
    ck_assert_uint_eq(hashes[0], hashes[1]);
    assert_same_program(source_file(EXAMPLE("fountain.json")), source_file(EXAMPLE("fountain.mote")));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_graph_does_what_its_equivalent_source_does, 0, COUNT(CASES));
    tcase_add_test(tests, one_get_can_hand_a_curve_to_two_modules);
    tcase_add_test(tests, a_declaration_can_hold_a_graph_with_shared_values);
    tcase_add_test(tests, the_fountain_graph_matches_the_fountain_source);
}
