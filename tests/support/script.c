// Interprets the comments of an effect file as a script of actions and expectations.
#include "tests/support/script.h"

#include <check.h>
#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINE = 256, MAX_WORD = 64, MAX_NUMBERS = 128 };

typedef struct Reader {
    Script *script;
    const char *next_line;
    uint32_t line;
    char code[MAX_LINE];    // The line, up to its comment.
    const char *at;         // What is left of the comment.
    char emitter[MAX_WORD]; // The emitter that was declared most recently.
} Reader;

typedef struct Numbers {
    double at[MAX_NUMBERS];
    bool roughly[MAX_NUMBERS];
    size_t count;
    bool repeats;
} Numbers;

__attribute__((format(printf, 3, 4))) static void report_failure(Script *script, uint32_t line, const char *format,
                                                                 ...) {
    fprintf(stderr, "%s:%u: ", script->path, line);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    script->failures++;
}

// Reading

static bool read_line(Reader *reader) {
    size_t length = strcspn(reader->next_line, "\n");
    if (reader->next_line[length] == '\0') {
        return false;
    }
    snprintf(reader->code, sizeof reader->code, "%.*s", (int)length, reader->next_line);
    reader->next_line += length + 1;
    reader->line++;
    char *comment = strstr(reader->code, "// ");
    reader->at = comment != NULL ? comment + 3 : "";
    if (comment != NULL) {
        *comment = '\0';
    }
    sscanf(reader->code, "emitter%*[ ]%63[A-Za-z0-9_]", reader->emitter);
    return true;
}

static bool consume(Reader *reader, const char *words) {
    if (strncmp(reader->at, words, strlen(words)) != 0) {
        return false;
    }
    reader->at += strlen(words);
    reader->at += strspn(reader->at, " :");
    return true;
}

// Consumes the text up to the next character in `stops`, and then skips any such characters.
static void consume_word(Reader *reader, const char *stops, char word[MAX_WORD]) {
    size_t length = strcspn(reader->at, stops);
    snprintf(word, MAX_WORD, "%.*s", (int)length, reader->at);
    reader->at += length + strspn(reader->at + length, stops);
}

static Numbers consume_numbers(Reader *reader) {
    Numbers numbers = {0};
    for (reader->at += strspn(reader->at, " ="); *reader->at != '\0'; reader->at += strspn(reader->at, " ,|")) {
        if (consume(reader, "...")) {
            numbers.repeats = true;
            continue;
        }
        char *end = NULL;
        numbers.roughly[numbers.count] = consume(reader, "~");
        numbers.at[numbers.count++] = strtod(reader->at, &end);
        if (end == reader->at || numbers.count == MAX_NUMBERS) {
            ck_abort_msg("%s:%u: cannot read '%s'", reader->script->path, reader->line, reader->at);
        }
        reader->at = end;
    }
    return numbers;
}

// Diagnostics

void script_check_diagnostics(Script *script, const Diagnostics *diagnostics) {
    bool expected[MAX_DIAGNOSTICS] = {0};
    for (Reader reader = {.script = script, .next_line = script->text}; read_line(&reader);) {
        bool is_error = consume(&reader, "expect error");
        if (!is_error && !consume(&reader, "expect warning")) {
            continue;
        }
        bool found = false;
        for (int i = 0; i < diagnostics->count; i++) {
            const Diagnostic *diagnostic = &diagnostics->items[i];
            if (diagnostic->line == reader.line && strcmp(diagnostic->file, script->path) == 0 &&
                (diagnostic->severity == MOTE_SEVERITY_ERROR) == is_error &&
                strstr(diagnostic->message, reader.at) != NULL) {
                expected[i] = found = true;
            }
        }
        script->expectations++;
        if (!found || (is_error && diagnostics->compiled)) {
            report_failure(script, reader.line, "no %s says \"%s\"", is_error ? "error" : "warning", reader.at);
        }
    }
    for (int i = 0; i < diagnostics->count; i++) {
        if (!expected[i]) {
            report_failure(script, diagnostics->items[i].line, "not expected: %s", diagnostics->items[i].text);
        }
    }
}

// Actions

static MotePose consume_pose(Reader *reader) {
    Numbers numbers = consume_numbers(reader);
    MotePose pose = {0};
    for (int i = 0; i < 3; i++) {
        pose.position[i] = (float)numbers.at[i];
        pose.scale[i] = (float)numbers.at[7 + i];
        pose.velocity[i] = (float)numbers.at[10 + i];
    }
    for (int i = 0; i < 4; i++) {
        pose.rotation[i] = (float)numbers.at[3 + i];
    }
    return pose;
}

static void run_action(Reader *reader, Play *play) {
    char verb[MAX_WORD];
    consume_word(reader, " ", verb);
    if (strcmp(verb, "move") == 0 || strcmp(verb, "teleport") == 0) {
        MotePose pose = consume_pose(reader);
        (verb[0] == 'm' ? mote_instance_set_pose : mote_instance_teleport)(play->world, play->instance, &pose);
        return;
    }
    char name[MAX_WORD] = "";
    if (isalpha((unsigned char)*reader->at)) {
        consume_word(reader, " ", name);
    }
    Numbers numbers = consume_numbers(reader);
    if (strcmp(verb, "steps") == 0) {
        play_steps(play, (int)numbers.at[0], (float)numbers.at[1]);
    } else if (strcmp(verb, "seed") == 0) {
        play_restart(play, (uint32_t)numbers.at[0]);
    } else if (strcmp(verb, "set") == 0) {
        play_set_all(play, name, numbers.at, numbers.count);
    } else if (strcmp(verb, "send") == 0) {
        play_send(play, name, numbers.at, numbers.count);
    } else if (strcmp(verb, "stop") == 0) {
        mote_instance_stop(play->world, play->instance);
    } else if (strcmp(verb, "shift") == 0) {
        float origin[] = {(float)numbers.at[0], (float)numbers.at[1], (float)numbers.at[2]};
        ck_assert(mote_world_shift_origin(play->world, origin, NULL));
    } else if (strcmp(verb, "detail") == 0) {
        mote_instance_set_quality(play->world, play->instance, (int32_t)numbers.at[0]);
        mote_instance_set_lod_distance(play->world, play->instance, (float)numbers.at[1]);
        mote_instance_set_spawn_scale(play->world, play->instance, (float)numbers.at[2]);
    } else {
        report_failure(reader->script, reader->line, "'%s' is nothing that a script can do", verb);
    }
}

// Expectations

static bool matches(double found, double expected, bool roughly, bool is_float) {
    if (roughly) {
        return fabs(found - expected) <= 1e-4 * fmax(1, fabs(expected));
    }
    expected = is_float ? (double)(float)expected : expected;
    return isnan(expected) ? isnan(found) : found == expected && !signbit(found) == !signbit(expected);
}

static void expect_values(Reader *reader, const Play *play, Values found, bool is_float) {
    Numbers expected = consume_numbers(reader);
    size_t count = found.rows * found.width;
    if (expected.repeats ? count < expected.count || expected.count < found.width : count != expected.count) {
        report_failure(reader->script, reader->line, "%zu rows of %zu on %s", found.rows, found.width, play->name);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        size_t k = i < expected.count ? i : expected.count - found.width + i % found.width;
        if (!matches(found.at[i], expected.at[k], expected.roughly[k], is_float)) {
            report_failure(reader->script, reader->line, "row %zu, component %zu is %.10g, not %.10g, on %s",
                           i / found.width, i % found.width, found.at[i], expected.at[k], play->name);
            return;
        }
    }
}

// Reads "Table.Attribute" from the comment, or else from before the line's last assignment.
static void consume_attribute(Reader *reader, char table[MAX_WORD], char attribute[MAX_WORD]) {
    const char *comment = reader->at;
    if (*comment == '=') {
        for (const char *found = reader->code; (found = strstr(found, "= ")) != NULL; found++) {
            const char *start = found - (found[-1] == ' ' ? 1 : 2);
            while (isalnum((unsigned char)start[-1]) || start[-1] == '.') {
                start--;
            }
            reader->at = strchr(" +-*/", found[-1]) != NULL ? start : reader->at;
        }
    }
    consume_word(reader, ".", table);
    consume_word(reader, " ", attribute);
    reader->at = *comment == '=' ? comment : reader->at;
    if (strcmp(table, "Particles") == 0) {
        memcpy(table, reader->emitter, MAX_WORD);
    }
}

static void expect_attribute(Reader *reader, Play *play) {
    char table[MAX_WORD];
    char attribute[MAX_WORD];
    consume_attribute(reader, table, attribute);
    MoteType type;
    if (mote_table_find_attribute(play_table(play, table), attribute, &type)) {
        expect_values(reader, play, play_read(play, table, attribute), type.scalar == MOTE_FLOAT);
    } else {
        report_failure(reader->script, reader->line, "%s has no '%s' on %s", table, attribute, play->name);
    }
}

static void expect_storage(Reader *reader, const Play *play, bool stored) {
    char table[MAX_WORD];
    char attribute[MAX_WORD];
    consume_attribute(reader, table, attribute);
    if ((mote_layout_find(&play_table(play, table)->layout, attribute) != NULL) != stored) {
        report_failure(reader->script, reader->line, "%s is %sstored on %s", attribute, stored ? "not " : "",
                       play->name);
    }
}

static void expect_fault(Reader *reader, const Play *play) {
    MoteError reason = {0};
    if (!mote_instance_fault(play->world, play->instance, &reason) || strstr(reason.message, reader->at) == NULL) {
        report_failure(reader->script, reader->line, "the fault is \"%s\" on %s", reason.message, play->name);
    }
}

static void expect(Reader *reader, Play *play) {
    char name[MAX_WORD];
    if (consume(reader, "counts ")) {
        consume_word(reader, " ", name);
        MoteCounts counts = play_counts(play, name);
        double found[] = {counts.rows, (double)counts.born, (double)counts.dropped};
        expect_values(reader, play, (Values){found, 1, 3}, false);
    } else if (consume(reader, "records ")) {
        consume_word(reader, " ", name);
        expect_values(reader, play, play_poll(play, name), true);
    } else if (consume(reader, "finished ")) {
        double found = (double)mote_instance_status(play->world, play->instance).finished_step;
        expect_values(reader, play, (Values){&found, 1, 1}, false);
    } else if (consume(reader, "stored ")) {
        expect_storage(reader, play, true);
    } else if (consume(reader, "unstored ")) {
        expect_storage(reader, play, false);
    } else if (!consume(reader, "warning")) {
        expect_attribute(reader, play);
    }
}

void script_run(Play *play, void *script) {
    Reader reader = {.script = script, .next_line = ((Script *)script)->text};
    if (reader.script->failures > 0) {
        return; // An earlier configuration has failed, and this one would only repeat its messages.
    }
    bool may_be_faulted = false;
    while (read_line(&reader)) {
        if (consume(&reader, "> ")) {
            run_action(&reader, play);
        } else if (consume(&reader, "expect fault")) {
            expect_fault(&reader, play);
            may_be_faulted = true;
        } else if (consume(&reader, "expect ")) {
            expect(&reader, play);
            reader.script->expectations++;
        }
    }
    MoteError reason;
    if (!may_be_faulted && mote_instance_fault(play->world, play->instance, &reason)) {
        report_failure(script, reader.line, "%s, on %s", reason.message, play->name);
    }
}
