#include "formula/lexer.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* More than any event has; it bounds the names that one word makes us look up. */
enum {
    HYPHEN_LIMIT = 8
};

struct reserved_word {
    const char *text;
    enum token_kind kind;
    enum operation operation;
    enum word_kind query;
};

static const struct reserved_word keywords[] = {
    {.text = "if", .kind = TOKEN_IF},
    {.text = "else", .kind = TOKEN_ELSE},
    {.text = "NaN", .kind = TOKEN_NUMBER},
    {.text = "min", .kind = TOKEN_FUNCTION, .operation = OP_MIN},
    {.text = "max", .kind = TOKEN_FUNCTION, .operation = OP_MAX},
    {.text = "d_ratio", .kind = TOKEN_FUNCTION, .operation = OP_RATIO},
    {.text = "source_count", .kind = TOKEN_QUERY, .query = WORD_SOURCE_COUNT},
    {.text = "aggr_nr", .kind = TOKEN_QUERY, .query = WORD_AGGR_NR},
    {.text = "has_event", .kind = TOKEN_QUERY, .query = WORD_HAS_EVENT},
    {.text = "strcmp_cpuid_str", .kind = TOKEN_QUERY, .query = WORD_CPU_MATCHES},
};

/* A sign comes before those that it starts with. Intel's files write ">=" with a blank. */
static const struct reserved_word signs[] = {
    {.text = "(", .kind = TOKEN_OPEN},
    {.text = ")", .kind = TOKEN_CLOSE},
    {.text = ",", .kind = TOKEN_COMMA},
    {.text = "+", .kind = TOKEN_OPERATOR, .operation = OP_ADD},
    {.text = "-", .kind = TOKEN_OPERATOR, .operation = OP_SUBTRACT},
    {.text = "*", .kind = TOKEN_OPERATOR, .operation = OP_MULTIPLY},
    {.text = "/", .kind = TOKEN_OPERATOR, .operation = OP_DIVIDE},
    {.text = "%", .kind = TOKEN_OPERATOR, .operation = OP_REMAINDER},
    {.text = "<=", .kind = TOKEN_OPERATOR, .operation = OP_AT_MOST},
    {.text = "< =", .kind = TOKEN_OPERATOR, .operation = OP_AT_MOST},
    {.text = "<", .kind = TOKEN_OPERATOR, .operation = OP_LESS},
    {.text = ">=", .kind = TOKEN_OPERATOR, .operation = OP_AT_LEAST},
    {.text = "> =", .kind = TOKEN_OPERATOR, .operation = OP_AT_LEAST},
    {.text = ">", .kind = TOKEN_OPERATOR, .operation = OP_GREATER},
    {.text = "==", .kind = TOKEN_OPERATOR, .operation = OP_EQUAL},
    {.text = "!=", .kind = TOKEN_OPERATOR, .operation = OP_UNEQUAL},
    {.text = "&&", .kind = TOKEN_OPERATOR, .operation = OP_AND},
    {.text = "&", .kind = TOKEN_OPERATOR, .operation = OP_AND},
    {.text = "||", .kind = TOKEN_OPERATOR, .operation = OP_OR},
    {.text = "|", .kind = TOKEN_OPERATOR, .operation = OP_OR},
    {.text = "^", .kind = TOKEN_OPERATOR, .operation = OP_XOR},
};

static const struct reserved_word *find_keyword(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (keywords[i].text[0] == word[0] && text_equal(keywords[i].text, word))
            return &keywords[i];
    return NULL;
}

bool formula_is_keyword(const char *word)
{
    return find_keyword(word) != NULL;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static bool is_name_char(char c)
{
    return is_letter(c) || is_digit(c) || c == '.' || c == ':' || c == '@' || c == '?';
}

static size_t digits_end(const char *text, size_t at)
{
    while (is_digit(text[at]))
        at++;
    return at;
}

static size_t number_length(const char *text)
{
    size_t length = digits_end(text, 0);
    if (text[length] == '.' && (length > 0 || is_digit(text[1])))
        length = digits_end(text, length + 1);
    if (length == 0 || (text[length] != 'e' && text[length] != 'E'))
        return length;
    size_t exponent = length + 1;
    if (text[exponent] == '-' || text[exponent] == '+')
        exponent++;
    return is_digit(text[exponent]) ? digits_end(text, exponent) : length;
}

/* Whether only terms lie between here and a closing @. */
static bool terms_close(const char *text)
{
    while (*text != '@' && (is_name_char(*text) || (*text && strchr(",=-\\", *text))))
        text++;
    return *text == '@';
}

/* A comma or a hyphen between two @ needs no backslash; the formulas that perf's build writes have
 * none. */
static size_t name_length(const char *text)
{
    bool in_terms = false;
    for (size_t at = 0;; at++) {
        const char c = text[at];
        if (c == '@')
            in_terms = !in_terms && terms_close(text + at + 1);
        if (is_name_char(c) || (c == '=' && at > 0 && text[at + 1] != '='))
            continue;
        if (c == '\\' && text[at + 1] && strchr("-,=", text[at + 1]))
            at++;
        else if (!in_terms || (c != ',' && c != '-'))
            return at;
    }
}

static char *copy_name(const struct lexer *lexer, const char *text, size_t length)
{
    char *name = arena_alloc(lexer->arena, length + 1);
    size_t used = 0;
    for (size_t i = 0; i < length; i++)
        if (text[i] != '\\')
            name[used++] = text[i];
    return name;
}

static bool is_known(const struct lexer *lexer, const char *text, size_t length)
{
    return length <= FORMULA_NAME_LIMIT &&
           lexer->vocabulary->knows(lexer->vocabulary->data, copy_name(lexer, text, length));
}

/* The longest run of hyphenated parts that is a name. If none is, all of them: then a misspelt
 * name is reported whole. */
static size_t hyphenated_length(const struct lexer *lexer, const char *text, size_t first_length)
{
    size_t ends[HYPHEN_LIMIT + 1] = {first_length};
    size_t last = 0;
    while (last < HYPHEN_LIMIT && text[ends[last]] == '-' && is_name_char(text[ends[last] + 1])) {
        ends[last + 1] = ends[last] + 1 + name_length(text + ends[last] + 1);
        last++;
    }
    for (size_t i = last + 1; last > 0 && i-- > 0;)
        if (is_known(lexer, text, ends[i]))
            return ends[i];
    return ends[last];
}

/* Whether all of it reads as one name, to someone who knows that name. */
static bool is_one_name(const char *text)
{
    size_t at = name_length(text);
    for (int i = 0; i < HYPHEN_LIMIT && text[at] == '-' && is_name_char(text[at + 1]); i++)
        at += 1 + name_length(text + at + 1);
    return is_letter(*text) && !text[at];
}

char *formula_spell(const char *text)
{
    if (!text)
        return NULL;
    struct strbuf out = {0};
    for (const char *at = text, *end = NULL; *at; at = end) {
        end = at + name_length(at);
        end += end == at;
        const size_t start = out.length;
        for (const char *c = at; c < end; c++)
            strbuf_add_bytes(&out, c, *c != '\\');
        /* Beside a minus without blanks, only the backslashes tell where the name ends. */
        if (*end == '-' || (at > text && at[-1] == '-') ||
            !is_one_name(strbuf_text(&out) + start)) {
            strbuf_truncate(&out, start);
            strbuf_add_bytes(&out, at, (size_t)(end - at));
        }
    }
    return strbuf_take(&out);
}

/* Reads `pmu/terms/modifiers` as `pmu@terms@modifiers` where it cannot be two divisions. */
static void take_slashed_event(struct lexer *lexer)
{
    struct formula_token *token = &lexer->token;
    const char *text = lexer->text + token->start;
    const size_t open = token->end - token->start;
    if (text[open] != '/')
        return;
    size_t close = open + 1;
    while (is_name_char(text[close]) || (text[close] && strchr(",=-", text[close])))
        close++;
    if (text[close] != '/' || close == open + 1 || close > FORMULA_NAME_LIMIT)
        return;
    size_t end = close + 1;
    while (is_letter(text[end]))
        end++;
    char *name = arena_strndup(lexer->arena, text, end);
    name[open] = name[close] = '@';
    const bool has_terms = strchr(name, '=') && !strstr(name, "==");
    const char next = text[close + 1 + strspn(text + close + 1, " ")];
    const bool lacks_divisor = next == '\0' || strchr("*/+),<>", next);
    if (has_terms || lacks_divisor ||
        (!is_known(lexer, text, open) && is_known(lexer, name, end))) {
        token->name = name;
        token->end = token->start + end;
    }
}

static void take_spelling(struct formula_token *token, const struct reserved_word *spelling)
{
    token->kind = spelling->kind;
    token->operation = spelling->operation;
    token->query = spelling->query;
    token->number = (double)NAN;
    token->end = token->start + strlen(spelling->text);
}

static bool take_name(struct lexer *lexer, size_t length, struct error *err)
{
    struct formula_token *token = &lexer->token;
    const char *text = lexer->text + token->start;
    token->name = copy_name(lexer, text, length);
    const struct reserved_word *keyword = find_keyword(token->name);
    const size_t whole = lexer->vocabulary ? hyphenated_length(lexer, text, length) : length;
    if (keyword && (whole == length || !is_known(lexer, text, whole))) {
        take_spelling(token, keyword);
        return true;
    }
    if (whole > length)
        token->name = copy_name(lexer, text, whole);
    token->kind = TOKEN_NAME;
    token->end = token->start + whole;
    if (lexer->vocabulary)
        take_slashed_event(lexer);
    return strlen(token->name) <= FORMULA_NAME_LIMIT ||
           error_usage(err, "column %zu: a name can have at most %d characters", token->start + 1,
                       FORMULA_NAME_LIMIT);
}

static bool take_number(struct lexer *lexer, size_t length, struct error *err)
{
    struct formula_token *token = &lexer->token;
    token->kind = TOKEN_NUMBER;
    token->end = token->start + length;
    token->number = strtod(copy_name(lexer, lexer->text + token->start, length), NULL);
    return isfinite(token->number) ||
           error_usage(err, "column %zu: the number is too large", token->start + 1);
}

static bool take_literal(struct lexer *lexer, struct error *err)
{
    struct formula_token *token = &lexer->token;
    const char *name = lexer->text + token->start + 1;
    size_t length = 0;
    while (is_letter(name[length]) || is_digit(name[length]))
        length++;
    token->kind = TOKEN_LITERAL;
    token->name = copy_name(lexer, name, length);
    token->end = token->start + 1 + length;
    return length > 0 || error_usage(err, "column %zu: expected a name after '#', as in #num_cpus",
                                     token->start + 1);
}

static bool take_sign(struct lexer *lexer, struct error *err)
{
    const char *text = lexer->text + lexer->token.start;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (signs[i].text[0] == text[0] && text_starts_with(text, signs[i].text)) {
            take_spelling(&lexer->token, &signs[i]);
            return true;
        }
    const size_t column = lexer->token.start + 1;
    if (*text == '=')
        return error_usage(err, "column %zu: unexpected '='; to compare, write '=='", column);
    if (*text == '\\')
        return error_usage(err, "column %zu: a backslash goes only before '-', ',' or '='", column);
    if (*text > ' ' && *text <= '~')
        return error_usage(err, "column %zu: unexpected character '%c'", column, *text);
    return error_usage(err, "column %zu: unexpected character U+%04X; formulas are in ASCII",
                       column, (unsigned)text_next_char(&text));
}

bool lexer_advance(struct lexer *lexer, struct error *err)
{
    size_t start = lexer->token.end;
    while (lexer->text[start] == ' ' || (lexer->text[start] >= '\t' && lexer->text[start] <= '\r'))
        start++;
    lexer->token = (struct formula_token){.kind = TOKEN_END, .start = start, .end = start};
    const char *text = lexer->text + start;
    if (*text == '\0')
        return true;
    if (*text == '#')
        return take_literal(lexer, err);
    const size_t as_name = name_length(text);
    const size_t as_number = number_length(text);
    if (as_name > as_number)
        return take_name(lexer, as_name, err);
    return as_number > 0 ? take_number(lexer, as_number, err) : take_sign(lexer, err);
}
