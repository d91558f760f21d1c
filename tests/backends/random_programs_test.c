// Integer programs drawn at random as trees. Each is printed as an effect and also interpreted directly from its tree,
// so a compiler bug shows even if it affects every back end alike.
#include <stdlib.h>
#include <string.h>

#include "tests/support/dice.h"
#include "tests/support/play.h"
#include "tests/support/seeds.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"
#include "tests/support/unread.h"

enum { PARTICLES = 37, STEPS = 2, ITERATIONS = 2, KNOB = 5, ATTRIBUTES = 3, MAX_LOOPS = 3, MAX_NODES = 1 << 15 };
enum { DEATH_PERIOD = 23 }; // Whatever the program, one particle in this many dies in each step.

// Each body has its own variables below ATTRIBUTE, and functions see no others. The variables from ID on are read-only.
enum {
    A,
    B,
    C,
    COUNTER,
    ATTRIBUTE = COUNTER + MAX_LOOPS,
    SHARED = ATTRIBUTE + ATTRIBUTES,
    ID,
    INDEX,
    STEP,
    USER,
    NAMES
};

static const char *const VARIABLES[NAMES] = {"a",
                                             "b",
                                             "c",
                                             "i",
                                             "j",
                                             "k",
                                             "Particles.X",
                                             "Particles.Y",
                                             "Particles.Z",
                                             "Transient.Shared",
                                             "Particles.ID",
                                             "Engine.ExecIndex",
                                             "Engine.Step",
                                             "User.knob"};

// clang-format off
typedef enum Kind {
    CONSTANT, VARIABLE, OTHER, CALL, CHOICE,
    ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, AND, OR, XOR, LEFT, RIGHT, MIN, MAX, NEGATE, FLIP,
    LESS, AT_LEAST, EQUAL, ODD, BOTH, EITHER, NOT, ALIVE,
    ASSIGN, IF, FOR, USE, BREAK, CONTINUE, RETURN, KILL, KINDS
} Kind;

// $0, $1 and $2 stand for a node's parts, $# for its number, and $v for the variable of that number.
static const char *const FORMS[KINDS] = {
    "($#)", "$v", "E[$0 & 31].$a", "f$#($0, $1)", "($0 ? $1 : $2)",
    "($0 + $1)", "($0 - $1)", "($0 * $1)", "($0 / $1)", "($0 % $1)", "($0 & $1)", "($0 | $1)", "($0 ^ $1)",
    "($0 << $1)", "($0 >> $1)", "min($0, $1)", "max($0, $1)", "(-$0)", "(~$0)",
    "($0 < $1)", "($0 >= $1)", "($0 == $1)", "(($0 & 1) != 0)", "($0 && $1)", "($0 || $1)", "(!$0)", "Particles.Alive",
    "$v = $0;\n", "if ($0) {\n$1} else {\n$2}\n", "for (int $v = 0; $v < ($0 & 3); $v++) {\n$1}\n",
    "M$#(given: $0) as Use$@;\nb = Output.Use$@.C;\n", "break;\n", "continue;\n", "return $0;\n", "kill;\n"};
// clang-format on

typedef struct Node {
    Kind kind;
    int32_t number;
    const struct Node *parts[3];
    const struct Node *next; // The next statement in a list.
} Node;

// Each body may call those before it. The last two are used by particle_update and by a stage.
enum { FUNCTIONS = 2, UPDATE = FUNCTIONS + 2, STAGE, BODIES };

typedef struct Program {
    Dice dice;
    bool has_indices; // It may use the indices of particles, which makes the CPU back end remove its tombstones.
    Node nodes[MAX_NODES];
    int node_count;
    const Node *bodies[BODIES];
    int body;  // The body that is being generated.
    int loops; // The number of open loops in that body.
} Program;

// Generating

static Node *add_node(Program *program, Kind kind, int32_t number) {
    ck_assert_int_lt(program->node_count, MAX_NODES);
    Node *node = &program->nodes[program->node_count++];
    *node = (Node){.kind = kind, .number = number};
    return node;
}

static int roll(Program *program, int first, int last) { return first + dice_below(&program->dice, last - first + 1); }

static bool in_function(const Program *program) { return program->body < FUNCTIONS; }

static const Node *draw_test(Program *program, int depth);

static const Node *draw_leaf(Program *program) {
    static const int32_t constants[] = {0, 1, 1, 2, 3, 4, 7, -1, -2, 31, 32, 1000003, INT32_MAX, -INT32_MAX};
    switch (roll(program, 0, 4)) {
    case 0: return add_node(program, CONSTANT, DICE_PICK(&program->dice, constants));
    case 1:
    case 2: return add_node(program, VARIABLE, roll(program, A, COUNTER + program->loops - 1));
    default: {
        int name = in_function(program) ? roll(program, A, C) : roll(program, ATTRIBUTE, USER);
        return add_node(program, VARIABLE, name == INDEX && !program->has_indices ? ID : name);
    }
    }
}

static const Node *draw_value(Program *program, int depth) {
    Kind kind = (Kind)roll(program, OTHER, FLIP);
    if (roll(program, 0, depth) == 0 || (kind == OTHER && (in_function(program) || !program->has_indices)) ||
        (kind == CALL && program->body == 0)) {
        return draw_leaf(program);
    }
    int callable = in_function(program) ? program->body : FUNCTIONS;
    Node *node = add_node(program, kind, roll(program, 0, (kind == CALL ? callable : ATTRIBUTES) - 1));
    for (int i = 0; i < (kind == CHOICE ? 3 : 2); i++) {
        node->parts[i] = kind == CHOICE && i == 0 ? draw_test(program, depth - 1) : draw_value(program, depth - 1);
    }
    return node;
}

static const Node *draw_test(Program *program, int depth) {
    int last = in_function(program) ? NOT : ALIVE;
    Node *node = add_node(program, (Kind)roll(program, LESS, depth > 0 ? last : ODD), 0);
    for (int i = 0; i < 2; i++) {
        node->parts[i] = node->kind >= BOTH ? draw_test(program, depth - 1) : draw_value(program, depth);
    }
    return node;
}

static const Node *draw_block(Program *program, int depth, bool may_leave);

static Node *draw_statement(Program *program, int depth) {
    int choice = roll(program, depth > 0 ? 0 : 4, 8);
    Node *node = add_node(program, ASSIGN, 0);
    node->parts[0] = choice < 2 ? draw_test(program, 1) : draw_value(program, 3);
    if (choice < 2) {
        node->kind = IF;
        node->parts[1] = draw_block(program, depth - 1, true);
        node->parts[2] = roll(program, 0, 1) ? draw_block(program, depth - 1, true) : NULL;
    } else if (choice < 4 && program->loops < MAX_LOOPS) {
        *node = (Node){FOR, COUNTER + program->loops++, {node->parts[0]}, NULL};
        node->parts[1] = draw_block(program, depth - 1, roll(program, 0, 7) == 0);
        program->loops--;
    } else if (choice == 4 && program->body > FUNCTIONS && roll(program, 0, 1)) {
        *node = (Node){USE, roll(program, FUNCTIONS, FUNCTIONS + (program->body >= UPDATE)), {node->parts[0]}, NULL};
    } else {
        node->number =
            in_function(program) || roll(program, 0, 1) ? roll(program, A, C) : roll(program, ATTRIBUTE, SHARED);
    }
    return node;
}

static Node *draw_exit(Program *program) {
    Kind kind = (Kind)roll(program, program->loops > 0 ? BREAK : RETURN, in_function(program) ? RETURN : KILL);
    Node *node = add_node(program, kind, 0);
    node->parts[0] = in_function(program) ? draw_value(program, 2) : NULL;
    if (kind == KILL) { // Only the first few particles can be killed, so that some are left to compare.
        Node *rarely = add_node(program, IF, 0);
        Node *test = add_node(program, LESS, 0);
        test->parts[0] = add_node(program, VARIABLE, program->has_indices ? INDEX : ID);
        test->parts[1] = add_node(program, CONSTANT, PARTICLES / 8);
        *rarely = (Node){IF, 0, {test, node}, NULL};
        return rarely;
    }
    return node;
}

static const Node *draw_block(Program *program, int depth, bool may_leave) {
    const Node *block = may_leave && roll(program, 0, 1) ? draw_exit(program) : NULL;
    for (int left = roll(program, block == NULL, 3); left > 0; left--) {
        Node *first = draw_statement(program, depth);
        first->next = block;
        block = first;
    }
    return block;
}

static Program *draw_program(int seed, bool has_indices) {
    static const int depths[BODIES] = {2, 2, 2, 2, 4, 3};
    Program *program = calloc(1, sizeof *program);
    ck_assert_ptr_nonnull(program);
    program->dice.state = (uint64_t)seed;
    program->has_indices = has_indices;
    for (; program->body < BODIES; program->body++) {
        program->bodies[program->body] = draw_block(program, depths[program->body], false);
    }
    return program;
}

// Printing

static void print_nodes(Text *text, const Program *program, int body, const Node *node) {
    for (; node != NULL; node = node->next) {
        for (const char *form = FORMS[node->kind]; *form != '\0'; form++) {
            if (*form != '$') {
                text_add(text, form, 1);
                continue;
            }
            switch (*++form) {
            case '#': text_print(text, "%d", node->number); break;
            case '@': text_print(text, "%d", (int)(node - program->nodes)); break;
            case 'a': text_print(text, "%c", 'X' + node->number); break;
            case 'v': text_print(text, "%s", VARIABLES[node->number]); break;
            default: print_nodes(text, program, body, node->parts[*form - '0']);
            }
        }
        if (node->kind == ASSIGN && node->number == C && body >= FUNCTIONS) {
            text_print(text, "Output.C = c;\n");
        }
    }
}

static Text print_program(const Program *program) {
    Text text = {0};
    for (int body = 0; body < BODIES; body++) {
        if (body < FUNCTIONS) {
            text_print(&text, "int f%d(int a, int b) {\nint c = 1;\n", body);
        } else {
            text_print(&text, "module M%d(int given) {\nint a = given; int b = 2; int c = 1; int Output.C = c;\n",
                       body);
        }
        print_nodes(&text, program, body, program->bodies[body]);
        text_print(&text, "%s a + 3 * b;\n}\n", body < FUNCTIONS ? "return c +" : "Particles.X +=");
    }
    text_print(&text,
               "user int knob = %d;\nemitter E {\nemitter_update { if (Engine.Step <= %d) spawn(%d); }\n"
               "particle_spawn { int Particles.X = Particles.ID; int Particles.Y = -3; int Particles.Z; }\n"
               "particle_update { int Transient.Shared; M%d(given: Particles.ID);\n"
               "for (int i = 0; i < 9 * Engine.Step; i++) Particles.Z ^= i;\n"
               "if ((Particles.ID + Engine.Step) %% %d == 0) kill; }\n"
               "stage S(iterations: %d) { int Transient.Shared; M%d(given: Particles.X); }\n}\n",
               KNOB, STEPS, PARTICLES, UPDATE, DEATH_PERIOD, ITERATIONS, STAGE);
    return text;
}

// Interpreting

typedef struct Particle {
    int32_t values[NAMES]; // Only the entries from ATTRIBUTE on are used.
    bool killed;
} Particle;

typedef struct Pool {
    Particle at[PARTICLES * STEPS];
    int count;
} Pool;

typedef struct Frame {
    const Program *program;
    const Pool *others;
    Particle *particle;
    int32_t own[ATTRIBUTE];
    int32_t result;
} Frame;

static int32_t *variable(Frame *frame, int name) {
    return name < ATTRIBUTE ? &frame->own[name] : &frame->particle->values[name];
}

static int32_t wrap(int64_t value) { return (int32_t)(uint32_t)value; }

static int64_t operate(Kind kind, int64_t a, int64_t b) {
    int64_t power = (int64_t)1 << (b & 31);
    switch (kind) {
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case MULTIPLY: return a * b;
    case DIVIDE: return b != 0 ? a / b : 0;
    case REMAINDER: return b != 0 ? a % b : 0;
    case AND:
    case BOTH: return a & b;
    case OR:
    case EITHER: return a | b;
    case XOR: return a ^ b;
    case LEFT: return a * power;
    case RIGHT: return (a - (a & (power - 1))) / power;
    case MIN: return a < b ? a : b;
    case MAX: return a > b ? a : b;
    case NEGATE: return -a;
    case FLIP: return -a - 1;
    case LESS: return a < b;
    case AT_LEAST: return a >= b;
    case EQUAL: return a == b;
    case ODD: return a & 1;
    default: return !a;
    }
}

static int32_t call(const Frame *caller, int body, int32_t a, int32_t b);

static int32_t evaluate(Frame *frame, const Node *node) {
    if (node == NULL) {
        return 0;
    }
    switch (node->kind) {
    case CONSTANT: return node->number;
    case VARIABLE: return *variable(frame, node->number);
    case ALIVE: return !frame->particle->killed;
    case CHOICE: return evaluate(frame, node->parts[evaluate(frame, node->parts[0]) ? 1 : 2]);
    case CALL: return call(frame, node->number, evaluate(frame, node->parts[0]), evaluate(frame, node->parts[1]));
    case OTHER: {
        int index = evaluate(frame, node->parts[0]) & 31;
        return index < frame->others->count ? frame->others->at[index].values[ATTRIBUTE + node->number] : 0;
    }
    default: return wrap(operate(node->kind, evaluate(frame, node->parts[0]), evaluate(frame, node->parts[1])));
    }
}

static Kind execute(Frame *frame, const Node *node);

static Kind execute_loop(Frame *frame, const Node *node) {
    int32_t *counter = variable(frame, node->number);
    for (*counter = 0; *counter < (evaluate(frame, node->parts[0]) & 3); ++*counter) {
        Kind left_by = execute(frame, node->parts[1]);
        if (left_by == BREAK || left_by == RETURN) {
            return left_by == RETURN ? RETURN : KINDS;
        }
    }
    return KINDS;
}

// Returns the statement that left the list, or KINDS if it ran to its end.
static Kind execute(Frame *frame, const Node *node) {
    Kind left_by = KINDS;
    for (; node != NULL && left_by == KINDS; node = node->next) {
        int32_t value = evaluate(frame, node->parts[0]);
        switch (node->kind) {
        case ASSIGN: *variable(frame, node->number) = value; break;
        case IF: left_by = execute(frame, node->parts[value ? 1 : 2]); break;
        case FOR: left_by = execute_loop(frame, node); break;
        case USE: frame->own[B] = call(frame, node->number, value, 2); break;
        case KILL: frame->particle->killed = true; break;
        default: frame->result = value; left_by = node->kind;
        }
    }
    return left_by;
}

// Returns a function's result, or a module's output.
static int32_t call(const Frame *caller, int body, int32_t a, int32_t b) {
    Frame frame = {caller->program, caller->others, caller->particle, {a, b, 1}, 0};
    if (execute(&frame, caller->program->bodies[body]) != RETURN) {
        int32_t *sum = body < FUNCTIONS ? &frame.own[C] : variable(&frame, ATTRIBUTE);
        frame.result = *sum = wrap((int64_t)*sum + frame.own[A] + 3 * (int64_t)frame.own[B]);
    }
    return body < FUNCTIONS ? frame.result : frame.own[C];
}

static void run_stage(const Program *program, Pool *pool, int body, int step) {
    const Pool before = *pool;
    pool->count = 0;
    for (int i = 0; i < before.count; i++) {
        Particle particle = before.at[i];
        int32_t *values = particle.values;
        values[SHARED] = 0;
        values[INDEX] = i;
        values[STEP] = step;
        values[USER] = KNOB;
        call(&(Frame){program, &before, &particle, {0}, 0}, body, values[body == UPDATE ? ID : ATTRIBUTE], 2);
        for (int32_t pass = 0; body == UPDATE && pass < 9 * step; pass++) {
            values[ATTRIBUTE + 2] ^= pass;
        }
        if (!particle.killed && (body != UPDATE || (values[ID] + step) % DEATH_PERIOD != 0)) {
            pool->at[pool->count++] = particle;
        }
    }
}

static Pool interpret(const Program *program) {
    Pool pool = {0};
    for (int step = 1; step <= STEPS; step++) {
        for (int id = (step - 1) * PARTICLES; id < step * PARTICLES; id++) {
            pool.at[pool.count++] = (Particle){.values = {[ATTRIBUTE] = id, [ATTRIBUTE + 1] = -3, [ID] = id}};
        }
        for (int run = 0; run <= ITERATIONS; run++) {
            run_stage(program, &pool, run == 0 ? UPDATE : STAGE, step);
        }
    }
    return pool;
}

static void play_and_compare(Play *play, void *context) {
    const Pool *expected = context;
    play_steps(play, STEPS, 1);
    for (int name = ATTRIBUTE; name <= ID; name += name == SHARED - 1 ? 2 : 1) {
        Values found = play_read(play, "E", VARIABLES[name] + strlen("Particles."));
        ck_assert_msg(found.rows == (size_t)expected->count, "%zu survive on %s", found.rows, play->name);
        for (int i = 0; i < expected->count; i++) {
            if (found.at[i] != expected->at[i].values[name]) {
                ck_abort_msg("%s of particle %d is %.0f, not %d, on %s", VARIABLES[name], i, found.at[i],
                             expected->at[i].values[name], play->name);
            }
        }
    }
}

static void check_against_tree(int seed, bool has_indices) {
    Program *program = draw_program(seed, has_indices);
    Text text = print_program(program);
    Pool expected = interpret(program);
    ck_assert_int_gt(expected.count, 0);
    Trial trial = trial_begin(seed, text.data);
    play_on(trial.configurations, trial.source, play_and_compare, &expected);
    if (!has_indices) {
        assert_reading_changes_nothing(trial.configurations, trial.source, 5, NULL);
    }
    text_release(&text);
    free(program);
}

// Kernels are built for seeds that are multiples of 8, so the few with no indices run only on the processor.
START_TEST(a_random_program_gives_what_its_tree_does) { check_against_tree(_i, _i % 4 != 3); }
END_TEST

void add_tests(TCase *tests) { add_seeded_test(tests, a_random_program_gives_what_its_tree_does, 40); }
