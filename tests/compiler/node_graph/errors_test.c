// Tests the messages for invalid graphs.
#include <stdlib.h>
#include <string.h>

#include "tests/compiler/node_graph/kit.h"
#include "tests/support/suite.h"

static void assert_diagnostic(const char *text, MoteSeverity severity, const char *words) {
    Diagnostics *reported = compile_diagnostics(source_graph(text));
    ck_assert_msg(reported->count > 0, "nothing was said, instead of: %s", words);
    ck_assert_msg(strstr(reported->items[0].message, words) != NULL, "%s\ninstead of: %s", reported->items[0].text,
                  words);
    ck_assert_int_eq(reported->items[0].severity, severity);
    ck_assert(reported->compiled == (severity == MOTE_SEVERITY_WARNING));
    free(reported);
}

// Nodes and links

#define MASS "{'id': 'm', 'kind': 'set', 'name': 'Particles.Mass'}"
#define KILL(id) "{'id': '" id "', 'kind': 'kill'}"
#define ONE "{'id': 'one', 'kind': 'value', 'value': 1}"
#define VECTOR "{'id': 'v', 'kind': 'get', 'name': 'Particles.Position'}"
#define DECLARE(id) "{'id': '" id "', 'kind': 'declare', 'name': 't', 'type': 'float'}"
#define VALUE(rest)                                                                                                    \
    { MASS ", {'id': 'n', " rest "}", "start>m n>m.value" }

typedef struct BadGraph {
    Body body;
    const char *words;
} BadGraph;

// clang-format off
static const BadGraph ERRORS[] = {
    // Cycles
    {{MASS ", {'id': 'p', 'kind': 'negate'}, {'id': 'q', 'kind': 'negate'}", "start>m p>m.value q>p.a p>q.a"},
     "node 'q', pin 'a': the link from 'p' closes a cycle"},
    {{"{'id': 'p', 'kind': 'negate'}", "p>p.a"}, "node 'p', pin 'a': the link from 'p' closes a cycle"},
    {{DECLARE("d"), "start>d d.out>d.value"}, "node 'd', pin 'value': the link from 'd' closes a cycle"},
    {{KILL("a") "," KILL("b"), "start>a a>b b>a"}, "node 'a', pin 'run': 'start' already leads here, and flows neither join nor form a cycle"},
    {{KILL("tail") ", {'id': 'a', 'kind': 'block'}", "a.body>a a>tail"}, "node 'a', pin 'run': the link from 'a' closes a cycle"},

    // Unconnected inputs
    {{MASS, "start>m"}, "node 'm', pin 'value': this input is loose"},
    {{KILL("a"), ""}, "node 'a', pin 'run': this input is loose"},
    {VALUE("'kind': 'add', 'inputs': {'a': 1}"), "node 'n', pin 'b': this input is loose"},
    {VALUE("'kind': 'call', 'name': 'lerp', 'inputs': {'a': 1, 'c': 1}"), "node 'n', pin 'b': this input is loose"},
    {VALUE("'kind': 'call', 'name': 'lerp', 'inputs': {'a': 1, 'b': 1}"), "node 'n', pin 'c': 'lerp' takes 3 arguments, not 2"},
    {VALUE("'kind': 'call', 'name': 'sin', 'inputs': {'a': 1, 'b': 1}"), "node 'n', pin 'b': 'sin' takes 1 argument, not 2"},
    {VALUE("'kind': 'make', 'type': 'float3', 'inputs': {'a': 1, 'b': 1}"), "node 'n', pin 'c': float3 takes 3 numbers"},
    {{"{'id': 'u', 'kind': 'module', 'name': 'M'}", "start>u"}, "node 'u', pin 'amount': 'M' needs"},
    {{"{'id': 's', 'kind': 'spawn_rate', 'inputs': {'rate': 1, 'to': 1}}", "start>s"}, "node 's', pin 'from': this input is loose"},

    // Types
    {{MASS "," VECTOR, "start>m v>m.value"}, "node 'm', pin 'value': expected float, but this is float3"},
    {{MASS "," VECTOR ", {'id': 'fine', 'kind': 'set', 'name': 'Particles.Axis'}", "start>fine fine>m v>fine.value v>m.value"},
     "node 'm', pin 'value': expected float, but this is float3"},
    {{"{'id': 'm', 'kind': 'set', 'name': 'Particles.Mass', 'inputs': {'value': true}}", "start>m"},
     "node 'm', pin 'value': expected float, but this is bool"},
    {{ONE ", {'id': 'if', 'kind': 'branch'}", "start>if one>if.test"}, "node 'if', pin 'test': expected bool, but this is int"},
    {{VECTOR ", {'id': 'u', 'kind': 'module', 'name': 'M'}", "start>u v>u.amount"}, "node 'u', pin 'amount': expected float"},
    {VALUE("'kind': 'add', 'inputs': {'a': [1, 2], 'b': [1, 2, 3]}"), "node 'n', pin 'b': int2 and int3 do not go together"},
    {VALUE("'kind': 'add', 'inputs': {'a': true, 'b': true}"), "node 'n', pin 'a': '+' cannot take bool"},
    {VALUE("'kind': 'bit_and', 'inputs': {'a': 1, 'b': 0.5}"), "node 'n', pin 'b': '&' cannot take float"},
    {VALUE("'kind': 'less', 'inputs': {'a': [1, 2], 'b': 1}"), "node 'n', pin 'a': '<' compares scalars"},
    {VALUE("'kind': 'not', 'inputs': {'a': 1}"), "node 'n', pin 'a': '!' cannot take int"},
    {VALUE("'kind': 'select', 'inputs': {'test': true, 'then': 1, 'else': true}"), "node 'n', pin 'else': int and bool do not"},
    {VALUE("'kind': 'call', 'name': 'cross', 'inputs': {'a': 1, 'b': [1, 2]}"), "node 'n', pin 'b': expected float3"},
    {VALUE("'kind': 'swizzle', 'member': 'z', 'inputs': {'value': [1, 2]}"), "node 'n': int2 has no '.z'"},
    {VALUE("'kind': 'get', 'name': 'Engine.Step', 'type': 'float'"), "node 'n', pin 'out': its \"type\" is float, but it gives int"},
    {{MASS ", {'id': 'p', 'kind': 'add', 'type': 'int', 'inputs': {'a': 1, 'b': 0.5}}, {'id': 'q', 'kind': 'add', 'inputs': {'b': 1}}",
      "start>m p>q.a q>m.value"}, "node 'p', pin 'out': its \"type\" is int, but it gives float"},
    {{MASS, "start>m start>m.value"}, "node 'm', pin 'value': 'start.next' is a flow"},
    {{ONE "," KILL("a"), "one>a.run"}, "node 'a', pin 'run': expected a flow, but 'one.out' is a value"},

    // Links
    {{MASS "," ONE, "start>m one>m.value one>m.value"}, "node 'm', pin 'value': an input takes one link"},
    {{KILL("a") "," KILL("b"), "start>a start>b"}, "node 'start', pin 'next': a flow leads to one action"},
    {{MASS "," ONE, "start>m one>m"}, "node 'm': a link from the value 'one' must name the pin"},
    {{MASS "," ONE, "start>m one>m.valeu"}, "node 'm', pin 'valeu': there is no such input; this node has value, index, component"},
    {{MASS "," ONE, "start>m one.next>m.value"}, "node 'one', pin 'next': there is no such output; this node has out"},
    {{KILL("a"), "strat>a"}, "unknown node 'strat'; did you mean 'start'?"},
    {{"{'id': 'loop', 'kind': 'loop'}, {'id': 'b', 'kind': 'break'}", "start>loop loop.step>b"},
     "node 'b', pin 'run': a 'break' cannot stand in the 'step' of a loop"},

    // Variables
    {{MASS "," DECLARE("d"), "start>m m>d d.out>m.value"}, "node 'm', pin 'value': the variable of 'd' does not exist"},
    {{MASS "," DECLARE("d") ", {'id': 'b', 'kind': 'block'}", "start>b b.body>d b>m d.out>m.value"}, "the variable of 'd' does not exist"},
    {{MASS "," DECLARE("d") "," DECLARE("e") ", {'id': 'b', 'kind': 'block'}", "start>d d>b b.body>e e>m d.out>m.value"},
     "node 'm', pin 'value': the variable of 'd' is hidden here by that of 'e'"},

    // Nodes
    {{KILL("a") "," KILL("a"), ""}, "node 'a': this id is already taken"},
    {{KILL("a.b"), ""}, "an id has at least one character, and no dot"},
    {{KILL("a\\u001b"), ""}, "control character 27"},
    {{"{'id': 'again', 'kind': 'start'}", ""}, "node 'again': this graph already has a 'start'"},
    {{"{'id': 'r', 'kind': 'result'}", ""}, "node 'r': a 'result' cannot stand in the graph of a body"},
    {VALUE("'kind': 'mulitply'"), "node 'n': unknown kind of node 'mulitply'; did you mean 'multiply'?"},
    {VALUE("'kind': 'get'"), "node 'n': this needs a member \"name\""},
    {VALUE("'kind': 'get', 'name': 'Particles.Velocty'"), "did you mean 'Velocity'"},
    {VALUE("'kind': 'get', 'name': '1 + 1'"), "node 'n': '1 + 1' is not a name"},
    {VALUE("'kind': 'negate', 'inputs': {'a': 'random()'}"), "node 'n', pin 'a': 'random()' is not a name"},
    {VALUE("'kind': 'get', 'name': 'float'"), "'float' is a word of the language"},
    {VALUE("'kind': 'get', 'name': 'a\\u0000b'"), "control character 0"},
    {VALUE("'kind': 'make', 'type': 'vec3'"), "unknown type 'vec3'"},
    {{"{'id': 'm', 'kind': 'set', 'name': 'x', 'operator': 'less'}", ""}, "a 'set' takes an arithmetic or bit operator"},

    // Values
    {VALUE("'kind': 'value', 'value': 2147483648"), "past the limit of an int"},
    {VALUE("'kind': 'value', 'value': 1e39"), "past the limit of a float"},
    {VALUE("'kind': 'value', 'value': 1.5, 'type': 'int'"), "has no fraction"},
    {VALUE("'kind': 'value', 'value': [1, 2], 'type': 'float3'"), "float3 takes an array of 3 numbers"},
    {VALUE("'kind': 'value', 'value': [1, 2, 3, 4, 5]"), "a vector has 2 to 4 numbers"},
    {VALUE("'kind': 'value', 'value': null"), "expected a number, but this is null"},
    {VALUE("'kind': 'value', 'value': [1, [2]]"), "expected a number, but this is an array"},
};

static const BadGraph WARNINGS[] = {
    {{ONE, ""}, "node 'one', pin 'out': nothing uses this value"},
    {{"{'id': 'a', 'kind': 'kill', 'x': 5}", "start>a"}, "node 'a': \"x\" means nothing here; an editor's data belongs in \"editor\""},
    {{"{'id': 'a', 'kind': 'loop', 'imputs': {}}, {'id': 'b', 'kind': 'break'}", "start>a a.body>b"}, "did you mean \"inputs\"?"},
};
// clang-format on

static void check_bad_graph(BadGraph bad_graph, MoteSeverity severity) {
    Text text =
        effect_of("{'kind': 'module', 'name': 'M', 'inputs': [{'name': 'amount', 'type': 'float'}]},", bad_graph.body);
    assert_diagnostic(text.data, severity, bad_graph.words);
    text_release(&text);
}

START_TEST(an_error_names_the_node_and_pin) { check_bad_graph(ERRORS[_i], MOTE_SEVERITY_ERROR); }
END_TEST

START_TEST(unused_values_and_members_get_a_warning) { check_bad_graph(WARNINGS[_i], MOTE_SEVERITY_WARNING); }
END_TEST

static void describe(void *description, const MoteDiagnostic *reported) {
    text_print(description, "%u:%u %s %s %s;", reported->line, reported->column,
               reported->graph ? reported->graph : "-", reported->node ? reported->node : "-",
               reported->pin ? reported->pin : "-");
}

START_TEST(an_editor_gets_the_location_as_data) {
    Text text = effect_of("{'kind': 'user', 'name': 'u', 'type': 'int', 'value': true},",
                          (Body){MASS "," VECTOR, "start>m v>m.value"});
    Text description = {0};
    MoteCompileDesc source = source_graph(text.data);
    source.report = describe;
    source.report_context = &description;
    ck_assert(!mote_compile(&source, &(MoteBytes){0}, NULL));
    ck_assert_str_eq(description.data, "2:46 - - -;6:15 /declarations/1/stages/0/graph m value;");
    text_release(&description);
    text_release(&text);
}
END_TEST

// Declarations and documents

static const char *const DECLARATIONS[][2] = {
    {"{'kind': 'emiter', 'name': 'E'}", "did you mean 'emitter'?"},
    {"{'kind': 'array', 'name': 'A'}", "unknown kind of declaration 'array'"},
    {"{'name': 'E'}", "this needs a member \"kind\""},
    {"7", "expected an object, but this is a number"},
    {"{'kind': 'particle_spawn'}", "must stand in the \"stages\" of an emitter"},
    {"{'kind': 'emitter', 'name': 'E', 'stages': [{'kind': 'system_spawn'}]}", "must stand in the \"declarations\""},
    {"{'kind': 'emitter', 'name': 'E', 'stages': [{'kind': 'repeat', 'stages': [{'kind': 'repeat'}]}]}", "holds only"},
    {"{'kind': 'emitter', 'name': 'A.B'}", "one word"},
    {"{'kind': 'emitter', 'name': 'E', 'settings': {'space': 'lokal'}}", "did you mean 'local'?"},
    {"{'kind': 'emitter', 'name': 'E', 'settings': []}", "expected an object, but this is an array"},
    {"{'kind': 'texture', 'name': 'T', 'settings': {'file': 5}}", "expected a string"},
    {"{'kind': 'import', 'file': 'C:\\new.mote'}", "a backslash is written"},
    {"{'kind': 'const', 'name': 'C', 'type': 'int'}", "this needs a member \"value\""},
    {"{'kind': 'const', 'name': 'C', 'type': 'int', 'value': {'nodes': []}}", "needs a 'result' node"},
    {"{'kind': 'const', 'name': 'C', 'type': 'int', 'value': {'nodes': [" KILL("k") "]}}", "in the graph of a value"},
    {"{'kind': 'curve', 'name': 'C', 'type': 'float', 'keys': [{'time': 0}]}", "this needs a member \"value\""},
    {"{'kind': 'module', 'name': 'M', 'inputs': [{'kind': 'curv', 'name': 'c'}]}", "did you mean 'curve'?"},
    {"{'kind': 'system_spawn', 'graph': {'nodes': []}}", "needs a 'start' node"},
};

START_TEST(a_wrong_declaration_is_refused) {
    Text text = document_of(DECLARATIONS[_i][0]);
    assert_diagnostic(text.data, MOTE_SEVERITY_ERROR, DECLARATIONS[_i][1]);
    text_release(&text);
}
END_TEST

static const char *const DOCUMENTS[][2] = {
    {"", "this is not JSON"},
    {"emitter E { }", "this is not JSON"},
    {"[]", "this is no Mote graph"},
    {"{'name': 'a package', 'version': 3}", "this is no Mote graph"},
    {"{'format': 'mote-graph', 'declarations': []}", "this needs a member \"version\""},
    {"{'format': 'mote-graph', 'version': 0, 'declarations': []}", "there is no version 0"},
    {"{'format': 'mote-graph', 'version': 1}", "this needs a member \"declarations\""},
    {"{'a': 1, 'a': 2}", "duplicate object key"},
    {"{'a': [1, 2,\n]}", "no comma after the last item"},
    {"{'a': 1,5}", "decimal comma"},
    {"{\xe2\x80\x9ckind\xe2\x80\x9d: 1}", "typographic quote"},
    {"// An effect\n{}", "JSON has no comments"},
    {"{'a': 'caf\xe9 noir'}", "save it as UTF-8"},
};

START_TEST(a_document_that_is_not_a_graph_is_refused) {
    Text text = quoted(DOCUMENTS[_i][0]);
    assert_diagnostic(text.data, MOTE_SEVERITY_ERROR, DOCUMENTS[_i][1]);
    text_release(&text);
}
END_TEST

START_TEST(a_newer_version_is_refused_by_its_number) {
    Text text = quoted("{'declarations': 'in a new form', 'format': 'mote-graph', 'version': 27}");
    MoteCompileDesc source = source_graph(text.data);
    MoteError error;
    ck_assert(!mote_compile(&source, &(MoteBytes){0}, &error));
    ck_assert_int_eq(error.status, MOTE_ERROR_VERSION);
    ck_assert_msg(strstr(error.message, "of version 27") && strstr(error.message, "up to version 1"), "%s",
                  error.message);
    text_release(&text);
}
END_TEST

START_TEST(a_graph_that_is_cut_anywhere_is_refused) {
    Text text = effect_of("", (Body){MASS "," ONE, "start>m one>m.value"});
    MoteCompileDesc source = source_graph(text.data);
    for (source.source_size = 0; source.source_size < text.size; source.source_size++) {
        MoteError error;
        ck_assert(!mote_compile(&source, &(MoteBytes){0}, &error));
        ck_assert_msg(strstr(error.message, "this is not JSON") != NULL, "%s", error.message);
    }
    mote_effect_destroy(compile_effect(source));
    text_release(&text);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_error_names_the_node_and_pin, 0, COUNT(ERRORS));
    tcase_add_loop_test(tests, unused_values_and_members_get_a_warning, 0, COUNT(WARNINGS));
    tcase_add_test(tests, an_editor_gets_the_location_as_data);
    tcase_add_loop_test(tests, a_wrong_declaration_is_refused, 0, COUNT(DECLARATIONS));
    tcase_add_loop_test(tests, a_document_that_is_not_a_graph_is_refused, 0, COUNT(DOCUMENTS));
    tcase_add_test(tests, a_newer_version_is_refused_by_its_number);
    tcase_add_test(tests, a_graph_that_is_cut_anywhere_is_refused);
}
