// Effects drawn at random from a grammar of the whole language. Their results are not known in advance, but must be the
// same in every configuration.
#include "tests/support/dice.h"
#include "tests/support/graph.h"
#include "tests/support/play.h"
#include "tests/support/seeds.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"
#include "tests/support/unread.h"

// The context of the text that is being written.
enum {
    STAGE = 1 << 0,    // Not in a function.
    ELEMENT = 1 << 1,  // In a stage over particles or cells.
    PARTICLE = 1 << 2, // In a stage over particles.
    GROWN = 1 << 3,    // In a stage over particles other than particle_spawn.
    CELL = 1 << 4,     // In a stage over cells.
    SPAWNING = 1 << 5, // In emitter_update.
    CALLER = 1 << 6,   // In no function that others call, nor in a module.
    LOOP = 1 << 7,     // In a loop.
    STRAIGHT = 1 << 8, // In no loop, nor in a module that may be used in one.
    FUNCTION = 1 << 9, // In a function.
    OUTER = 1 << 10,   // In no loop over neighbours.
    // In a stage over elements that may use their indices, which makes the CPU back end remove its tombstones.
    INDEXED = 1 << 11,
};

// In a rule, $f $v $i and $b stand for a float, float3, int and bool; $s for statements; $l and $n for those of a loop,
// and of a loop over neighbours; and $# for a number that is the rule's own.
typedef struct Rule {
    const char *text;
    unsigned needs;
} Rule;

// clang-format off
static const Rule FLOAT_LEAVES[] = {
    {"x", 0}, {"x", 0}, {"y", 0}, {"y", 0}, {"p.y", 0}, {"0.0", 0}, {"(-0.0)", 0}, {"1.0", 0}, {"2.0", 0}, {"0.3", 0},
    {"(-1.7)", 0}, {"1e-39", 0}, {"3e38", 0}, {"User.gain", STAGE}, {"Engine.DeltaTime", STAGE},
    {"Engine.Time", STAGE}, {"Engine.InverseDeltaTime", STAGE}, {"System.Value", STAGE}, {"Transient.Sum", STAGE},
    {"StackContext.Value", STAGE}, {"random()", STAGE}, {"Emitter.Value", ELEMENT}, {"Particles.Mass", PARTICLE},
    {"Particles.Age", PARTICLE}, {"Particles.NormalizedAge", PARTICLE}, {"Particles.Position.x", PARTICLE},
    {"Particles.Initial.Value", GROWN}, {"Particles.Previous.Mass", GROWN}, {"Engine.CellUV.x", CELL},
};
static const Rule FLOATS[] = {
    {"($f + $f)", 0}, {"($f + $f)", 0}, {"($f - $f)", 0}, {"($f * $f)", 0}, {"($f * $f + $f)", 0}, {"($f / $f)", 0},
    {"(-$f)", 0}, {"abs($f)", 0}, {"sqrt($f)", 0}, {"min($f, $f)", 0}, {"max($f, $f)", 0}, {"clamp($f, $f, $f)", 0},
    {"saturate($f)", 0}, {"lerp($f, $f, $f)", 0}, {"step($f, $f)", 0}, {"smoothstep($f, $f, $f)", 0}, {"floor($f)", 0},
    {"ceil($f)", 0}, {"round($f)", 0}, {"trunc($f)", 0}, {"frac($f)", 0}, {"fmod($f, $f)", 0}, {"rsqrt($f)", 0},
    {"pow($f, $f)", 0}, {"exp($f)", 0}, {"log2($f)", 0}, {"sin($f)", 0}, {"cos($f)", 0}, {"tan($f)", 0},
    {"asin($f)", 0}, {"atan2($f, $f)", 0}, {"noise($v)", 0}, {"dot($v, $v)", 0}, {"length($v)", 0}, {"$v.z", 0},
    {"float($i)", 0}, {"($b ? $f : $f)", 0}, {"($b ? $f : $f)", 0}, {"Shape($f)", 0}, {"helper($f, $i)", CALLER},
    {"User.list[$i]", STAGE}, {"random($f, $f)", STAGE}, {"A[$i & 63].Value", INDEXED}, {"B[$i].Mass", ELEMENT},
    {"Field[int2($i, $i)].Value", ELEMENT}, {"Field.sample($v.xy).Value", ELEMENT},
    {"Walls.raycast($v, $v).Fraction", 0},
};
static const Rule VECTOR_LEAVES[] = {
    {"p", 0}, {"p", 0}, {"p.zxy", 0}, {"float3(x, y, 1)", 0}, {"float3(0, 1, 0)", 0}, {"Engine.Owner.Position", STAGE},
    {"Particles.Position", PARTICLE}, {"Particles.Velocity", PARTICLE}, {"Particles.Previous.Position", GROWN},
};
static const Rule VECTORS[] = {
    {"($v + $v)", 0}, {"($v * $f)", 0}, {"($v - $v * $v)", 0}, {"float3($f, $f, $f)", 0}, {"$v.yzy", 0},
    {"cross($v, $v)", 0}, {"normalize($v)", 0}, {"curl_noise($v)", 0}, {"($b ? $v : $v)", 0},
    {"rotate(quaternion($v, $f), $v)", 0}, {"random(float3(-1), $v)", STAGE}, {"A[$i].Position", INDEXED},
    {"Walls.raycast(p, $v, posed: false).Normal", 0},
};
static const Rule INT_LEAVES[] = {
    {"m", 0}, {"m", 0}, {"n", 0}, {"n", 0}, {"0", 0}, {"1", 0}, {"3", 0}, {"(-1)", 0}, {"2147483647", 0},
    {"Engine.Step", STAGE}, {"User.count", STAGE}, {"Engine.ExecIndex", INDEXED}, {"A.Count", ELEMENT},
    {"Particles.ID", PARTICLE}, {"Particles.Ribbon", PARTICLE}, {"Engine.Cell.y", CELL},
};
static const Rule INTS[] = {
    {"($i + $i)", 0}, {"($i - $i)", 0}, {"($i * $i)", 0}, {"($i / $i)", 0}, {"($i % $i)", 0}, {"($i & $i)", 0},
    {"($i ^ $i)", 0}, {"($i << $i)", 0}, {"($i >> $i)", 0}, {"min($i, $i)", 0}, {"hash($i)", 0}, {"int($f * 9)", 0},
    {"sign($f)", 0}, {"($b ? $i : $i)", 0}, {"random_int($i, $i)", STAGE}, {"A.find($i)", INDEXED},
    {"Near.nearest($v, $f)", INDEXED},
};
static const Rule BOOL_LEAVES[] = {
    {"q", 0}, {"(x < y)", 0}, {"((m & 1) == 0)", 0}, {"(n % 3 == 1)", 0}, {"true", 0}, {"(User.count > 40)", STAGE},
    {"(random() < 0.5)", STAGE}, {"Particles.Alive", PARTICLE},
};
static const Rule BOOLS[] = {
    {"($f < $f)", 0}, {"($f >= $f)", 0}, {"($f != $f)", 0}, {"($i < $i)", 0}, {"(($i & 3) == 0)", 0},
    {"($b && $b)", 0}, {"($b || $b)", 0}, {"(!$b)", 0}, {"($b == $b)", 0},
};
// `tame` keeps one NaN from spreading over all values, where it would hide every other difference.
static const Rule SIMPLE_STATEMENTS[] = {
    {"x = tame($f);", 0}, {"y += tame($f);", 0}, {"y = $f;", 0}, {"p = tame3($v);", 0}, {"p.zx = tame3($v).xy;", 0},
    {"m = $i;", 0}, {"n += $i;", 0}, {"n++;", 0}, {"q = $b;", 0}, {"{ float t = x; x = y; y = t; }", 0},
    {"if ($b) break;", LOOP}, {"if ($b) break;", LOOP}, {"if ($b) continue;", LOOP}, {"if ($b) continue;", LOOP},
    {"if ($b && m % 4 == 0) return;", STAGE}, {"if ($b) return $f;", FUNCTION},
    {"Transient.Sum += tame($f);", STAGE}, {"StackContext.Value = tame($f);", STAGE},
    {"Particles.Position += tame3($v) * Engine.DeltaTime;", PARTICLE}, {"Particles.Velocity = $v;", PARTICLE},
    {"Particles.Mass = tame($f);", PARTICLE}, {"Particles.Ribbon += $i;", PARTICLE},
    {"if ($b && random() < 0.1) kill;", PARTICLE}, {"Field[int2($i, $i)].Value += tame($f);", PARTICLE},
    {"{ Part(given: $f) as Use$#; x = Output.Use$#.Result; }", GROWN | CALLER},
    {"if ($b && random() < 0.2) emit B($i & 3);", PARTICLE | STRAIGHT | INDEXED},
    {"if ($b && random() < 0.1) emit A(1);", PARTICLE | STRAIGHT | INDEXED},
    {"if ($b) send Note(Real: $f, Whole: $i);", PARTICLE | STRAIGHT | INDEXED},
    {"spawn($i & 7, $f);", SPAWNING}, {"spawn_rate(40 * tame($f), $f, $f);", SPAWNING},
};
static const Rule STATEMENTS[] = {
    {"if ($b) {\n$s}", 0}, {"if ($b) {\n$s} else {\n$s}", 0}, {"if ($b) {\n$s} else if ($b) {\n$s} else {\n$s}", 0},
    {"for (int i$# = 0; i$# < ($i & 3); i$#++) {\nm += i$#;\n$l}", 0},
    {"for (int i$# = 0; i$# < 3; i$#++) {\nx += i$#;\n$l}", 0},
    {"for (float t$# = frac($f); t$# < 2; t$# += 0.75) {\n$l}", 0},
    {"for (int j$# in Near.within($v, 0.4)) {\nn = n * 3 + j$#;\ny += A[j$#].Mass;\n$n}", INDEXED | OUTER},
    {"{\nfloat3 t$# = $v;\n$sp += tame3(t$#);\n}", 0},
};
// clang-format on

typedef struct Rules {
    const Rule *items;
    int count;
} Rules;

#define RULES(array)                                                                                                   \
    { array, (int)(sizeof(array) / sizeof((array)[0])) }

typedef struct Symbol {
    char letter;
    Rules leaves;
    Rules branches;
} Symbol;

static const Symbol SYMBOLS[] = {
    {'f', RULES(FLOAT_LEAVES), RULES(FLOATS)},
    {'v', RULES(VECTOR_LEAVES), RULES(VECTORS)},
    {'i', RULES(INT_LEAVES), RULES(INTS)},
    {'b', RULES(BOOL_LEAVES), RULES(BOOLS)},
    {'s', RULES(SIMPLE_STATEMENTS), RULES(STATEMENTS)},
};

typedef struct Writer {
    Dice dice;
    Text text;
    int numbers;
} Writer;

// How many more levels statements and expressions may nest.
typedef struct Depth {
    int blocks;
    int brackets;
} Depth;

static void expand(Writer *writer, const char *text, unsigned context, Depth depth);

static void write_symbol(Writer *writer, char letter, unsigned context, Depth depth) {
    const Symbol *symbol = SYMBOLS;
    while (symbol->letter != letter) {
        symbol++;
    }
    int *left = letter == 's' ? &depth.blocks : &depth.brackets;
    Rules rules = dice_below(&writer->dice, *left + 2) < 2 ? symbol->leaves : symbol->branches;
    --*left;
    const Rule *rule = NULL;
    do {
        rule = &rules.items[dice_below(&writer->dice, rules.count)];
    } while ((rule->needs & ~context) != 0);
    expand(writer, rule->text, context, depth);
}

static void write_statements(Writer *writer, unsigned context, Depth depth) {
    for (int left = 1 + dice_below(&writer->dice, 3); left > 0; left--) {
        write_symbol(writer, 's', context, depth);
        text_print(&writer->text, "\n");
    }
}

static void expand(Writer *writer, const char *text, unsigned context, Depth depth) {
    int number = writer->numbers++;
    unsigned in_loop = (context | LOOP) & ~(unsigned)STRAIGHT;
    for (; *text != '\0'; text++) {
        if (*text != '$') {
            text_add(&writer->text, text, 1);
            continue;
        }
        switch (*++text) {
        case '#': text_print(&writer->text, "%d", number); break;
        case 's': write_statements(writer, context, depth); break;
        case 'l': write_statements(writer, in_loop, depth); break;
        case 'n': write_statements(writer, in_loop & ~(unsigned)OUTER, depth); break;
        default: write_symbol(writer, *text, context, depth);
        }
    }
}

// `start` is an int that tells elements apart. All variables end up in one sum, so that none is dead code.
static void write_body(Writer *writer, const char *start, unsigned context, int blocks, const char *result) {
    text_print(&writer->text,
               "int m = %s; int n = hash(m) & 255; float x = n / 64.0 - 2; float y = 0.5; bool q = n > 99;\n"
               "float3 p = float3(x, y, 0.25); %s\n",
               start, (context & STAGE) != 0 ? "float Transient.Sum;" : "");
    expand(writer, "$s", context, (Depth){blocks, 3});
    text_print(&writer->text, "%s tame(x) + tame(y) + dot(p, 1) + ((m ^ n) & 1023) / 256.0 + (q ? 1 : 0);\n}\n",
               result);
}

static void write_stage(Writer *writer, const char *heading, unsigned context, int blocks) {
    text_print(&writer->text, "%s", heading);
    const char *start = (context & INDEXED) != 0    ? "Engine.ExecIndex + Engine.Step"
                        : (context & PARTICLE) != 0 ? "Particles.ID + Engine.Step"
                                                    : "Engine.Seed + Engine.Step";
    write_body(writer, start, context | STAGE | CALLER | STRAIGHT | OUTER, blocks, "StackContext.Trace +=");
}

// With `is_large`, emitter A has enough particles for tombstones at any threshold. Only its last two stages then use
// indices, in one step of four, so that tombstones last. It always has a loop, and it is drawn.
static Text write_effect(int seed, bool is_large) {
    const unsigned newborn = ELEMENT | PARTICLE | (is_large ? 0U : INDEXED);
    const unsigned grown = newborn | GROWN;
    Writer writer = {.dice = {(uint64_t)seed}};
    text_print(&writer.text,
               "user float gain = 0.75; user int count = 0; user float[] list = { 0.5, -3, 7 };\n"
               "curve float Shape = { -1: 2, 0: 0, 0.5: 1, 3: -1 };\n"
               "grid Field(size: int2(7, 5), edge: %s) { float Value; float Trace; }\n"
               "neighbors Near(of: A, cell: 0.3);\n"
               "mesh Walls { float3 Position0 = { -9, float3(0, -9, 9) }; float3 Position1 = { float3(9, 1, -9), 9 };\n"
               "             float3 Position2 = { float3(0, 9, 19), float3(0, 5, -19) }; }\n"
               "event Note(capacity: 50) { float Real; int Whole; }\n"
               "float tame(float x) { return abs(x) < 100 ? x : 0.125; }\n"
               "float3 tame3(float3 v) { return float3(tame(v.x), tame(v.y), tame(v.z)); }\n"
               "module Declare() { float StackContext.Value; float StackContext.Trace; }\n"
               "float helper(float given, int key) {\n",
               DICE_PICK(&writer.dice, ((const char *[]){"clamp", "wrap", "zero"})));
    write_body(&writer, "key + int(given * 5)", FUNCTION, 2, "return");
    text_print(&writer.text, "module Part(float given) {\nfloat Particles.Module.Kept;\n");
    write_body(&writer, "Particles.ID + int(given * 5)", STAGE | grown, 2,
               "float Output.Result = Particles.Module.Kept +");
    write_stage(&writer, "system_update {\nDeclare();\n", 0, 2);

    text_print(&writer.text, "emitter A(capacity: %d, when_full: %s) {\n",
               (is_large ? 750 : 300) + dice_below(&writer.dice, 100),
               dice_one_in(&writer.dice, 2) ? "drop_new" : "replace_oldest");
    write_stage(&writer, "emitter_update {\nDeclare(); spawn(User.count, 0.25);\n", SPAWNING, 2);
    write_stage(&writer,
                "particle_spawn {\nDeclare(); Particles.Position += random(float3(-1), float3(1));\n"
                "Particles.Lifetime = random(0.1, 2);\n",
                newborn, 1);
    if (is_large) {
        write_stage(&writer, "particle_update {\nfor (int i = 0; i < Engine.Step % 7; i++) Particles.Mass += 0.5;\n",
                    grown, 2);
        write_stage(&writer, "stage Cull(iterations: 2) {\nif (random() < 0.01) kill;\n", grown, 1);
        write_stage(&writer, "stage Others(iterations: Engine.Step % 4 / 3) {\n", grown | INDEXED, 1);
        write_stage(&writer, "stage Cells(over: Field, iterations: Engine.Step % 4 / 3) {\n", ELEMENT | CELL | INDEXED,
                    1);
        text_print(&writer.text,
                   "render sprites { for (int i = 0; i < User.count; i += 300) Render.Size += Particles.Trace; }\n"
                   "render sprites(sort: age) { float Render.Place = Engine.ExecIndex; }\n");
    } else {
        write_stage(&writer, "particle_update {\n", grown, 4);
        write_stage(&writer, "stage Others(iterations: 2) {\n", grown, 2);
        write_stage(&writer, "stage Cells(over: Field) {\n", ELEMENT | CELL | INDEXED, 2);
    }
    text_print(&writer.text,
               "}\nemitter B(capacity: 61, space: local) {\nemitter_spawn { Declare(); }\n"
               "particle_spawn { Declare(); Particles.Value = Source.Value; Particles.Lifetime = 0.3; }\n");
    write_stage(&writer, "particle_update {\n", grown, 1);
    text_print(&writer.text, "}\n");
    return writer.text;
}

// Instances of several sizes share the pools, so that ranges start and end inside lane groups.
static void play_instances(Play *play, void *context) {
    Dice dice = {*(const uint64_t *)context};
    for (uint32_t i = 0; i < 3; i++) {
        play_set(play, "count", 1 + dice_below(&dice, i == 0 ? 130 : 20));
        play_set(play, "gain", (double)dice_between(&dice, -2, 2));
        mote_instance_set_pose(play->world, play->instance, &(MotePose){.position = {0.5f, (float)i, 0}});
        play_steps(play, 1, dice_between(&dice, 0.01f, 0.3f));
        ck_assert_uint_gt(play_counts(play, "A").born, 0);
        ck_assert(!mote_instance_status(play->world, play->instance).faulted);
        play_add_instance(play, i + 1);
    }
    play_steps(play, 2, 0.125f);
}

START_TEST(a_random_effect_gives_one_hash_everywhere) {
    Text text = write_effect(_i, false);
    Trial trial = trial_begin(_i, text.data);
    play_on(trial.configurations, trial.source, play_instances, &(uint64_t){(uint64_t)_i});
    assert_survives_disassembly(trial.source);
    assert_survives_graph(trial.source);
    text_release(&text);
}
END_TEST

// The first instance begins large, and a small one joins it. Later the host destroys that one, and births fill the
// first.
static void host_a_large_instance(Play *play, int step) {
    static const int counts[] = {650, 10, 10, 10, 10, 10, 10, 500, 30, 0};
    const MoteInstance large = {0, 1};
    if (step == 2 || step == 9) {
        step == 2 ? play_add_instance(play, 1) : play_restart(play, 2);
        play_set(play, "count", 12);
        play->instance = step == 2 ? play->instance : large;
    }
    mote_instance_set_int(play->world, large, mote_effect_find_parameter(play->effect, "count"), counts[step - 1]);
}

START_TEST(a_random_effect_plays_alike_whether_or_not_it_is_read) {
    Text text = write_effect(_i, true);
    Trial trial = trial_begin(_i + 1, text.data); // The usual seeds build no kernels.
    assert_reading_changes_nothing(trial.configurations, trial.source, 10, host_a_large_instance);
    text_release(&text);
}
END_TEST

void add_tests(TCase *tests) {
    add_seeded_test(tests, a_random_effect_gives_one_hash_everywhere, 24);
    add_seeded_test(tests, a_random_effect_plays_alike_whether_or_not_it_is_read, 6);
}
