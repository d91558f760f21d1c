// Tests mote graph, and that other programs accept its output: jq, Graphviz and a JSON Schema validator.
#include "tests/cli/commands/shell.h"

#define EVERYTHING "'" MOTE_SOURCE_DIR "/tests/compiler/node_graph/everything.mote'"
#define DOCS "'" MOTE_SOURCE_DIR "'/docs/"
#define VALIDATE(instances)                                                                                            \
    "PATH=/usr/bin:$PATH PYTHONWARNINGS=ignore jsonschema " instances " " DOCS "graph.schema.json"

START_TEST(every_command_takes_a_graph) {
    output_of(shell("cp examples/fountain.json F.JSON; mote check F.JSON; mote info F.JSON; mote disasm F.JSON;"
                    "mote translate F.JSON; mote bench F.JSON --steps 2 --json; mote build F.JSON -o f.mtfx"));
    expect_same_output("mote run F.JSON --dump Drops:Position",
                       "mote run examples/fountain.mote --dump Drops:Position");
    expect_same_output("mote run f.mtfx --hash", "mote run examples/fountain.mote --hash");
}
END_TEST

// jq writes 1.0 as 1, as JavaScript does.
START_TEST(another_program_may_respell_and_reorder_it) {
    output_of(shell(
        "mote graph " EVERYTHING " -o a.json; jq -cS 'walk(if type == \"number\" then . + 0 "
        "elif type == \"object\" and .nodes then .nodes |= reverse | .links |= reverse else . end)' a.json >b.json"));
    expect_same_output("mote disasm b.json | grep -v //@", "mote disasm " EVERYTHING " | grep -v //@");
}
END_TEST

START_TEST(encodings_change_nothing) {
    output_of(shell("iconv -t UTF-16 examples/fountain.json >wide.json;"
                    "(printf '\\357\\273\\277'; sed 's/$/\\r/; s/  /\\t/g' examples/fountain.json) >windows.json"));
    expect_same_output("mote run wide.json --hash", "mote run examples/fountain.json --hash");
    expect_same_output("mote run windows.json --hash", "mote run examples/fountain.json --hash");
}
END_TEST

START_TEST(paths_are_relative_to_where_the_graph_is_saved) {
    output_of(shell("mkdir -p src/lib out/deep; cp examples/checker.png src/lib"));
    write_file("src/lib/look.mote", "texture T(file: \"checker.png\");");
    write_file("src/e.mote", "import \"lib/look.mote\"; system_spawn { float4 System.C = T.sample(0.3); }");
    output_of(shell("mote graph src/e.mote -o src/e.json; mote graph src/e.json -o out/deep/e.json;"
                    "mote graph src/e.mote -o out/kept.json --keep-imports; mote graph out/kept.json >here.json"));
    expect_output("jq -r '.. | .file? // empty' src/e.json out/deep/e.json out/kept.json here.json",
                  "lib/checker.png\n../../src/lib/checker.png\n../src/lib/look.mote\nsrc/lib/look.mote\n");
    expect_same_output("mote run out/deep/e.json --hash", "mote run src/e.mote --hash");
    expect_same_output("mote run out/kept.json --hash", "mote run src/e.mote --hash");
}
END_TEST

START_TEST(source_can_import_a_graph_or_assembly_and_keeps_the_import) {
    write_file("a.mote", "import \"examples/fountain.json\"; import \"examples/drift.mtasm\";");
    expect_output("mote graph a.mote -o a.json; jq -r '.declarations[].kind' a.json", "import\nimport\n");
    expect_same_output("mote run a.json --hash", "mote run a.mote --hash");
}
END_TEST

START_TEST(names_stay_inert_in_json_and_graphviz) {
    const char *material = "a \"quoted\" <b>&amp;</b> \\N \xc3\xbcn\xc3\xaf\n";
    expect_output("mote graph " EVERYTHING " | jq -r '.. | .material? // empty'", material);
    expect_contains(output_of(shell("mote graph " EVERYTHING " -o e.dot; dot -Tsvg e.dot")),
                    ">material: a &quot;quoted&quot; &lt;b&gt;&amp;amp;&lt;/b&gt; \\N \xc3\xbcn\xc3\xaf</text>");

    write_file("id.txt", "x\\\"]; evil [shape=star]; } \\");
    output_of(shell("jq --rawfile id id.txt 'walk(if . == \"start\" then $id else . end) | "
                    "(.. | objects | select(.kind == $id) | .kind) = \"start\"' examples/fountain.json >odd.json"));
    expect_same_output("mote graph odd.json --format dot | dot -Tplain",
                       "mote graph examples/fountain.json --format dot | dot -Tplain");
}
END_TEST

START_TEST(the_picture_has_every_node_and_link) {
    expect_same_output("mote graph examples/fountain.json -o f.dot; gc -n -e <f.dot | awk '{print $1 - 1, $2}'",
                       "jq -r '[[.. | .nodes?[]?], [.. | .links?[]?] | length] | join(\" \")' examples/fountain.json");
}
END_TEST

START_TEST(the_schema_takes_good_graphs_and_no_others) {
    output_of(shell("mote graph " EVERYTHING " --keep-imports -o all.json;"
                    "sed -n '/^```json/,/^```$/{/```/!p}' " DOCS
                    "graphs.md >manual.json; mote check manual.json;" VALIDATE(
                        "-i all.json -i manual.json -i examples/fountain.json")));
    output_of(shell("i=0; for edit in 's/\"version\": 1/\"version\": 2/' 's/\"spawn_rate\"/\"spawn_rte\"/'"
                    " 's/\"rate\": /\"count\": /' 's/\"editor\"/\"position\"/' 's/\"name\": \"random\",//'"
                    " 's/User.rate/User.rate * 2/' 's/\"to\": \"pour\"/\"too\": \"pour\"/'; do"
                    " i=$((i + 1)); sed \"$edit\" manual.json >bad$i.json; done"));
    expect_output(VALIDATE("-o pretty $(printf -- '-i %s ' bad?.json)") " >log 2>&1 || grep -o '(bad..json)' log | "
                                                                        "sort -u | wc -l; ! grep SUCCESS log",
                  "7\n");
}
END_TEST

START_TEST(what_has_no_graph_is_refused_and_nothing_is_lost) {
    output_of(shell("mote build examples/sparks.mote -o s.mtfx; cp examples/fountain.json f.json"));
    write_file("bad.mote", "emitter {");
    expect_failure("mote graph examples/drift.mtasm -o f.json", 1, "assembly has no graph");
    expect_failure("mote graph s.mtfx -o f.json", 1, "only a .mote or .json");
    expect_failure("mote graph bad.mote -o f.json", 1, "bad.mote:1:9: error");
    expect_failure("mote graph f.json -o f.json", 1, "which is an input");
    expect_failure("mote build examples/sparks.mote -o f.json", 1, "named like source");
    expect_failure("mote graph f.json -o bad.mote --format json", 1, "named like source");
    expect_failure("mote graph f.json -o nowhere/f.json", 1, "cannot write");
    expect_failure("mote graph f.json -o f.png", 2, "end its name in .json or .dot");
    expect_failure("mote graph f.json --format svg", 2, "json or dot");
    output_of(shell("cmp f.json examples/fountain.json"));
}
END_TEST

void add_tests(TCase *tests) {
    shell_add_fixture(tests);
    tcase_add_test(tests, every_command_takes_a_graph);
    tcase_add_test(tests, another_program_may_respell_and_reorder_it);
    tcase_add_test(tests, encodings_change_nothing);
    tcase_add_test(tests, paths_are_relative_to_where_the_graph_is_saved);
    tcase_add_test(tests, source_can_import_a_graph_or_assembly_and_keeps_the_import);
    tcase_add_test(tests, names_stay_inert_in_json_and_graphviz);
    tcase_add_test(tests, the_picture_has_every_node_and_link);
    tcase_add_test(tests, the_schema_takes_good_graphs_and_no_others);
    tcase_add_test(tests, what_has_no_graph_is_refused_and_nothing_is_lost);
}
