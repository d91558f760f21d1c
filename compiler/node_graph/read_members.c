// Taking the members of an object, and saying what is wrong with them.
#include <assert.h>

#include "compiler/node_graph/read.h"
#include "vm/limits.h"
#include "vm/words.h"

void mote_refuse(Reader *reader, Where where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = mote_format_list(reader->heap, format, arguments);
    va_end(arguments);
    mote_error_at(reader->compiler, where, "%s", message);
    reader->fault_count++;
}

void mote_refuse_unknown(Reader *reader, Where where, const char *what, const Guess *guess) {
    if (guess->nearest) {
        mote_refuse(reader, where, "unknown %s '%s'; did you mean '%s'?", what, guess->mistake, guess->nearest);
    } else {
        mote_refuse(reader, where, "unknown %s '%s'", what, guess->mistake);
    }
}

Where mote_json_where(const Json *json) {
    Where where = json->where;
    for (; json && !where.node; json = json->parent) {
        where.node = json->where.node;
    }
    return where;
}

bool mote_json_is(Reader *reader, const Json *json, JsonKind kind) {
    static const char *const nouns[] = {"an object", "an array", "a string", "a number", "true or false", "null"};
    if (json && json->kind != kind) {
        mote_refuse(reader, mote_json_where(json), "expected %s, but this is %s", nouns[kind],
                    json->kind == JSON_KIND_BOOL ? json->text : nouns[json->kind]);
    }
    return json && json->kind == kind;
}

// Strings

const char *mote_checked_text(Reader *reader, const Json *json) {
    if (!mote_json_is(reader, json, JSON_KIND_STRING)) {
        return "";
    }
    if (json->size > MOTE_MAX_NAME) {
        mote_fatal_at(reader->compiler, mote_json_where(json), "this is longer than the limit of %d bytes",
                      MOTE_MAX_NAME);
    }
    for (uint32_t i = 0; i < json->size; i++) {
        if ((unsigned char)json->text[i] < ' ') {
            mote_refuse(reader, mote_json_where(json), "this holds control character %d; a backslash is written \\\\",
                        json->text[i]);
            return "";
        }
    }
    return json->text;
}

const char *mote_checked_name(Reader *reader, const char *name, Where where) {
    if (strlen(name) > MOTE_MAX_NAME) {
        mote_fatal_at(reader->compiler, where, "this name is longer than the limit of %d", MOTE_MAX_NAME);
    }
    if (!mote_is_name(name)) {
        mote_refuse(reader, where,
                    "'%s' is not a name, which is words of ASCII letters, digits and '_', joined by dots", name);
        return "";
    }
    const char *word = mote_copy(reader->heap, name, strcspn(name, "."));
    if (mote_is_reserved(word)) {
        mote_refuse(reader, where, "'%s' is a word of the language, and cannot be a name", word);
        return "";
    }
    return name;
}

// Members

Members mote_open_members(Reader *reader, Json *object) {
    return (Members){reader, mote_json_is(reader, object, JSON_KIND_OBJECT) ? object : NULL, {"editor"}, 1};
}

void mote_close_members(Members *members) {
    for (uint32_t i = 0; members->object && i < members->object->items.count; i++) {
        Json *member = members->object->items.items[i];
        uint32_t asked = 0;
        while (asked < members->asked_count && !mote_same(members->asked[asked], member->key)) {
            asked++;
        }
        if (asked < members->asked_count) {
            continue;
        }
        Guess guess = {.mistake = member->key};
        member->is_ignored = true;
        for (asked = 0; asked < members->asked_count; asked++) {
            mote_guess(&guess, members->asked[asked]);
        }
        mote_warning_at(members->reader->compiler, mote_json_where(member), "\"%s\" means nothing here; %s \"%s\"%s",
                        member->key, guess.nearest ? "did you mean" : "an editor's data belongs in",
                        guess.nearest ? guess.nearest : "editor", guess.nearest ? "?" : "");
    }
}

Json *mote_take(Members *members, const char *key, Need need) {
    Json *member = mote_json_member(members->object, key);
    assert(members->asked_count < MOST_MEMBERS);
    members->asked[members->asked_count++] = key;
    if (!member && members->object && need == NEED_REQUIRED) {
        mote_refuse(members->reader, mote_json_where(members->object), "this needs a member \"%s\"", key);
    }
    return member;
}

List mote_take_items(Members *members, const char *key, JsonKind kind, Need need) {
    const Json *member = mote_take(members, key, need);
    return mote_json_is(members->reader, member, kind) ? member->items : (List){0};
}

const char *mote_take_text(Members *members, const char *key, Need need) {
    return mote_checked_text(members->reader, mote_take(members, key, need));
}

const char *mote_take_name(Members *members, const char *key, Need need) {
    const Json *member = mote_take(members, key, need);
    const char *text = mote_checked_text(members->reader, member);
    return member ? mote_checked_name(members->reader, text, mote_json_where(member)) : "";
}

const char *mote_take_word(Members *members, const char *key, Need need) {
    const char *name = mote_take_name(members, key, need);
    if (strchr(name, '.')) {
        mote_refuse(members->reader, mote_json_where(mote_json_member(members->object, key)),
                    "this name is one word, with no dot");
    }
    return name;
}

MoteType mote_take_type(Members *members, Need need) {
    const Json *member = mote_take(members, "type", need);
    const char *word = mote_checked_text(members->reader, member);
    MoteType type = mote_type_named(word);
    if (member && type.width == 0) {
        mote_refuse(members->reader, mote_json_where(member),
                    "unknown type '%s'; it can be bool, int, int2 to int4, float, float2 to float4, or float4x4", word);
    }
    return type;
}
