// Tests of the files that the command reads and writes. A bad file is named in the error, and no existing file is lost.
#include <string.h>

#include "tests/cli/commands/shell.h"

static const char *const READERS[] = {"run",    "bench",     "compare", "check", "build -o out.mtfx",
                                      "disasm", "translate", "info"};

static void expect_refusal(const char *command, const char *path, const char *message) {
    expect_failed(shell("mote %s %s", command, path), 1, message);
    output_of(shell("[[ ! -e out.mtfx ]]"));
}

START_TEST(bad_source_is_shown_with_its_line_and_a_caret) {
    write_file("a.mote", "emitter E {\n    particle_update { Particles.Mass = nothing; }\n}\n");
    expect_refusal(READERS[_i], "a.mote", "a.mote:2:40: error: ");
    expect_refusal(READERS[_i], "a.mote",
                   "    particle_update { Particles.Mass = nothing; }\n                                       ^");
}
END_TEST

START_TEST(a_damaged_mtfx_is_refused) {
    output_of(shell("mote build examples/sparks.mote -o e.mtfx; head -c -1 e.mtfx >short.mtfx; : >empty.mtfx;"
                    "(head -c 100 e.mtfx; echo -n xy; tail -c +103 e.mtfx) >damaged.mtfx"));
    expect_refusal(READERS[_i], "short.mtfx", "short.mtfx: the effect is cut short");
    expect_refusal(READERS[_i], "damaged.mtfx", "damaged.mtfx: the effect is damaged");
    expect_refusal(READERS[_i], "empty.mtfx", "empty.mtfx: ");
}
END_TEST

// In both binary formats the version is the second word, where a reader finds it before anything that may change.
START_TEST(a_file_from_a_newer_mote_is_refused_by_its_version) {
    output_of(shell("mote build examples/sparks.mote -o e.mtfx; mote run e.mtfx --save-state s;"
                    "for f in e.mtfx s; do (head -c 4 $f; printf '\\x4d'; tail -c +6 $f) >new-$f; done;"
                    "echo '{\"format\": \"mote-graph\", \"version\": 77, \"novelty\": 1}' >new.json"));
    expect_failure("mote run new-e.mtfx", 1, "version 77");
    expect_failure("mote run e.mtfx --load-state new-s", 1, "version 77");
    expect_failure("mote run new.json", 1, "version 77");
}
END_TEST

START_TEST(a_file_that_is_not_an_effect_is_refused) {
    output_of(shell("mkdir folder.mote; mkfifo pipe.mote; ln -s /dev/zero endless.mote; echo hello >notes.txt"));
    expect_refusal(READERS[_i], "missing.mote", "cannot read 'missing.mote': No such file");
    expect_refusal(READERS[_i], "folder.mote", "it is a folder");
    expect_refusal(READERS[_i], "pipe.mote", "not a regular file");
    expect_refusal(READERS[_i], "endless.mote", "not a regular file");
    expect_refusal(READERS[_i], "notes.txt", "ends in .mote, .json, .mtasm or .mtfx");
}
END_TEST

START_TEST(a_missing_import_or_image_is_reported_at_the_line_that_names_it) {
    write_file("a.mote", "\nimport \"gone.mote\";\n");
    write_file("b.mote", "\n\ntexture T(file: \"gone.png\");\n");
    expect_failure("mote check a.mote 2>&1 | grep ^a.mote:2: >&2", 1, "gone.mote");
    expect_failure("mote check b.mote 2>&1 | grep ^b.mote:3: >&2", 1, "gone.png");
}
END_TEST

START_TEST(check_reports_on_every_file_and_warnings_do_not_fail_it) {
    write_file("warned.mote", "emitter E { particle_update { Particles.Mass = 1 / 60; } }");
    write_file("bad.mote", "emitter");
    expect_output("mote check examples/*.mote examples/*.mtasm", "");
    expect_failure(": >empty.mote; mote run empty.mote >/dev/null", 0, "warning: 'empty.mote' is empty");
    expect_failure("mote check warned.mote", 0, ": warning: ");
    expect_failure("mote check bad.mote warned.mote", 1, "warned.mote:1:");
    expect_output("mote run warned.mote --dump E:Age 2>&1 | grep -c warning:", "1\n");
}
END_TEST

START_TEST(every_form_of_an_effect_gives_one_hash) {
    output_of(shell("cp examples/blur.mote UPPER.MOTE; cp examples/checker.png .; mote build UPPER.MOTE -o e.MTFX;"
                    "mote disasm UPPER.MOTE >e.Mtasm; cp e.MTFX no-extension; mote build e.Mtasm -o again.mtfx"));
    expect_output("for f in examples/blur.mote UPPER.MOTE e.MTFX e.Mtasm no-extension again.mtfx; do"
                  "    mote run $f --steps 3 --hash; done | uniq -c | cut -c1-7",
                  "      6\n");
    expect_same_output("mote disasm again.mtfx", "cat e.Mtasm");
}
END_TEST

START_TEST(build_gives_the_same_bytes_from_anywhere) {
    output_of(shell("mote build examples/blur.mote -o a.mtfx; mote build a.mtfx --output b.mtfx; cmp a.mtfx b.mtfx;"
                    "(cd examples; mote build blur.mote -o -) | cmp - a.mtfx"));
}
END_TEST

START_TEST(the_optimizer_can_be_skipped_and_changes_no_result) {
    output_of(
        shell("mote build examples/fireworks.mote -o plain.mtfx --no-optimize;"
              "mote build examples/fireworks.mote -o fast.mtfx; if cmp -s plain.mtfx fast.mtfx; then exit 9; fi"));
    expect_same_output("mote run plain.mtfx --steps 150 --dump Stars:ID,Position",
                       "mote run fast.mtfx --steps 150 --dump Stars:ID,Position");
}
END_TEST

START_TEST(the_depfile_lists_all_that_was_read) {
    output_of(shell("mkdir 'my fx'; cp examples/blur.mote examples/checker.png 'my fx'"));
    ShellResult result =
        shell("echo 'const int N = 1;' >'my fx/n.mote'; echo 'import \"n.mote\";' >>'my fx/blur.mote';"
              "mv 'my fx/blur.mote' 'my fx/#1$.mote'; mote build my*/#* -o a.mtfx --depfile a.d; cat a.d");
    expect_contains(output_of(result), "a.mtfx: my\\ fx/\\#1$$.mote ");
    expect_contains(result.out, " my\\ fx/n.mote");
    expect_contains(result.out, " my\\ fx/checker.png");
}
END_TEST

START_TEST(a_failed_build_leaves_the_old_file) {
    write_file("a.mtfx", "old\n");
    write_file("bad.mote", "emitter");
    expect_failure("mote build bad.mote -o a.mtfx", 1, "error");
    // The limit is one block, so the write fails half-way, as on a full disk.
    expect_failure("ulimit -f 1; mote build examples/blur.mote -o a.mtfx", 1, "cannot write 'a.mtfx': File too large");
    expect_output("cat a.mtfx; ls -A", "old\na.mtfx\nbad.mote\nexamples\n");
}
END_TEST

START_TEST(no_output_replaces_an_input_or_source) {
    output_of(shell(
        "cp examples/{blur.mote,sparks.mote,checker.png} .; ln -s blur.mote link; mote build blur.mote -o e.mtfx"));
    expect_failure("mote build blur.mote -o ./blur.mote", 1, "which is an input");
    expect_failure("mote build blur.mote -o link", 1, "which is an input");
    expect_failure("mote build blur.mote -o checker.png", 1, "which is an input");
    expect_failure("mote build blur.mote -o x.mtfx --depfile blur.mote", 1, "which is an input");
    expect_failure("mote build blur.mote -o sparks.mote", 1, "named like source");
    expect_failure("mote run e.mtfx --save-state e.mtfx", 1, "which is an input");
    output_of(shell("for f in blur.mote sparks.mote checker.png; do cmp $f examples/$f; done; mote check e.mtfx"));
}
END_TEST

START_TEST(replacing_keeps_links_permissions_and_pipes) {
    expect_output("umask 027; mote build examples/sparks.mote -o new.mtfx; stat -c %a new.mtfx", "640\n");
    expect_output("mkdir d; echo old >d/real; chmod 604 d/real; ln -s real d/link;"
                  "mote build examples/sparks.mote -o d/link; cmp d/real new.mtfx; stat -c %a d/real; readlink d/link",
                  "604\nreal\n");
    output_of(shell("ln -s later dangling; mote build examples/sparks.mote -o dangling; cmp later new.mtfx"));
    output_of(
        shell("mkfifo pipe; mote build examples/sparks.mote -o pipe & cmp pipe new.mtfx; wait $!; [[ -p pipe ]]"));
}
END_TEST

START_TEST(an_output_that_cannot_be_written_is_named) {
    expect_failure("mote build examples/sparks.mote -o .", 1, "cannot write '.': Is a directory");
    expect_failure("mote build examples/sparks.mote -o no/a.mtfx", 1, "cannot write 'no/a.mtfx': No such file");
    expect_failure("ln -s loop loop; mote build examples/sparks.mote -o loop", 1, "cannot write 'loop': Too many");
}
END_TEST

static const char *const PRINTERS[] = {
    "--help",
    "operators",
    "info examples/sparks.mote",
    "disasm examples/sparks.mote",
    "translate examples/sparks.mote",
    "build examples/sparks.mote -o -",
    "bench examples/sparks.mote --json",
    "compare examples/sparks.mote --backend cpu",
    "run examples/sparks.mote",
    "run examples/fountain.mote --dump Drops",
    "run examples/sparks.mote --hash --every 1 --steps 1e15",
};

START_TEST(a_full_standard_output_is_noticed) {
    expect_failed(shell("mote %s >/dev/full", PRINTERS[_i]), 1, "cannot write to standard output: No space");
}
END_TEST

START_TEST(build_stores_textures_as_asked) {
    expect_output("mkdir -p fx/parts art out/fx; cp examples/checker.png art;"
                  "echo 'texture T(file: \"../../art/checker.png\");' >fx/parts/t.mote;"
                  "echo 'import \"parts/t.mote\"; emitter E { render sprites(texture: T); }' >fx/e.mote;"
                  "for flags in embedded external 'external --texture-root art'; do"
                  "    mote build fx/e.mote -o out/fx/e.mtfx --textures $flags;"
                  "    mote info out/fx/e.mtfx | sed -n 's/^texture T.*, //p';"
                  "done",
                  "embedded from checker.png\nexternal at ../../art/checker.png\nexternal at checker.png\n");
    expect_same_output("mote build fx/e.mote -o - --textures baked | cksum", "mote build fx/e.mote -o - | cksum");
    expect_same_output("mote run out/fx/e.mtfx --hash", "mote build fx/e.mote -o e.mtfx; mote run e.mtfx --hash");
    expect_failure("mote build fx/e.mote -o e.mtfx --textures linked", 2, "baked, embedded or external");
    expect_failure("mote build fx/e.mote -o e.mtfx --texture-root art", 2, "needs --textures external");
    expect_failure("mote build fx/e.mote -o e.mtfx --textures external --texture-root no", 1, "is not a folder");
    expect_failure("mote build e.mtfx -o f.mtfx --textures external", 0, "already compiled");
}
END_TEST

void add_tests(TCase *tests) {
    shell_add_fixture(tests);
    tcase_add_loop_test(tests, bad_source_is_shown_with_its_line_and_a_caret, 0, COUNT(READERS));
    tcase_add_loop_test(tests, a_damaged_mtfx_is_refused, 0, COUNT(READERS));
    tcase_add_test(tests, a_file_from_a_newer_mote_is_refused_by_its_version);
    tcase_add_loop_test(tests, a_file_that_is_not_an_effect_is_refused, 0, COUNT(READERS));
    tcase_add_test(tests, a_missing_import_or_image_is_reported_at_the_line_that_names_it);
    tcase_add_test(tests, check_reports_on_every_file_and_warnings_do_not_fail_it);
    tcase_add_test(tests, every_form_of_an_effect_gives_one_hash);
    tcase_add_test(tests, build_gives_the_same_bytes_from_anywhere);
    tcase_add_test(tests, the_optimizer_can_be_skipped_and_changes_no_result);
    tcase_add_test(tests, build_stores_textures_as_asked);
    tcase_add_test(tests, the_depfile_lists_all_that_was_read);
    tcase_add_test(tests, a_failed_build_leaves_the_old_file);
    tcase_add_test(tests, no_output_replaces_an_input_or_source);
    tcase_add_test(tests, replacing_keeps_links_permissions_and_pipes);
    tcase_add_test(tests, an_output_that_cannot_be_written_is_named);
    tcase_add_loop_test(tests, a_full_standard_output_is_noticed, 0, COUNT(PRINTERS));
}
