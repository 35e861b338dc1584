#include "formula/syntax.h"

#include <string.h>

enum {
    QUOTE_LIMIT = 40
};

/* How tightly operators bind, loosest first. */
enum level {
    LEVEL_OR,
    LEVEL_XOR,
    LEVEL_AND,
    LEVEL_COMPARISON,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_OPERAND
};

struct parser {
    struct lexer lexer;
    unsigned depth;
    struct error *err;
};

static struct node *parse_formula(struct parser *parser);

static enum level level_of(enum operation operation)
{
    switch (operation) {
    case OP_OR:
        return LEVEL_OR;
    case OP_XOR:
        return LEVEL_XOR;
    case OP_AND:
        return LEVEL_AND;
    case OP_ADD:
    case OP_SUBTRACT:
        return LEVEL_SUM;
    case OP_MULTIPLY:
    case OP_DIVIDE:
    case OP_REMAINDER:
        return LEVEL_PRODUCT;
    default:
        return LEVEL_COMPARISON;
    }
}

static bool advance(struct parser *parser)
{
    return lexer_advance(&parser->lexer, parser->err);
}

static bool fail_expecting(const struct parser *parser, const char *wanted)
{
    const struct formula_token *token = &parser->lexer.token;
    if (token->kind == TOKEN_END)
        return error_usage(parser->err, "column %zu: expected %s, but the formula ends",
                           token->start + 1, wanted);
    const size_t length = token->end - token->start;
    return error_usage(parser->err, "column %zu: expected %s, but found '%.*s'", token->start + 1,
                       wanted, length < QUOTE_LIMIT ? (int)length : QUOTE_LIMIT,
                       parser->lexer.text + token->start);
}

static bool expect(struct parser *parser, enum token_kind kind, const char *wanted)
{
    return parser->lexer.token.kind == kind ? advance(parser) : fail_expecting(parser, wanted);
}

static struct node *new_node(const struct parser *parser, enum node_kind kind)
{
    struct node *node = arena_alloc(parser->lexer.arena, sizeof *node);
    node->kind = kind;
    node->column = parser->lexer.token.start + 1;
    return node;
}

static struct node *new_call(const struct parser *parser, enum operation operation)
{
    struct node *call = new_node(parser, NODE_CALL);
    call->operation = operation;
    return call;
}

static struct node *new_word(const struct parser *parser, enum word_kind kind)
{
    struct node *word = new_node(parser, NODE_WORD);
    word->word = kind;
    word->name = parser->lexer.token.name;
    return word;
}

/* Every way in which the grammar recurses passes through here. */
static struct node *parse_nested(struct parser *parser, struct node *(*parse)(struct parser *))
{
    if (parser->depth == FORMULA_NESTING_LIMIT) {
        error_usage(parser->err, "column %zu: nested too deeply; the limit is %d levels",
                    parser->lexer.token.start + 1, FORMULA_NESTING_LIMIT);
        return NULL;
    }
    parser->depth++;
    struct node *node = parse(parser);
    parser->depth--;
    return node;
}

static struct node *parse_function(struct parser *parser)
{
    struct node *call = new_call(parser, parser->lexer.token.operation);
    if (!advance(parser) || !expect(parser, TOKEN_OPEN, "'(' after the function's name"))
        return NULL;
    call->child = parse_nested(parser, parse_formula);
    if (!call->child || !expect(parser, TOKEN_COMMA, "',' and a second argument"))
        return NULL;
    call->child->next = parse_nested(parser, parse_formula);
    if (!call->child->next || !expect(parser, TOKEN_CLOSE, "')' after the second argument"))
        return NULL;
    return call;
}

static struct node *parse_query(struct parser *parser)
{
    const enum word_kind kind = parser->lexer.token.query;
    if (!advance(parser) || !expect(parser, TOKEN_OPEN, "'(' after the function's name"))
        return NULL;
    struct node *word = new_word(parser, kind);
    return expect(parser, TOKEN_NAME, "a name") && expect(parser, TOKEN_CLOSE, "')'") ? word : NULL;
}

static struct node *parse_word(struct parser *parser, enum word_kind kind)
{
    struct node *word = new_word(parser, kind);
    const size_t end = parser->lexer.token.end;
    if (kind == WORD_NAME && parser->lexer.text[end] == '(') {
        error_usage(parser->err,
                    "column %zu: unknown function '%s'; there are min, max, d_ratio, has_event, "
                    "source_count, aggr_nr and strcmp_cpuid_str",
                    word->column, word->name);
        return NULL;
    }
    return advance(parser) ? word : NULL;
}

static struct node *parse_number(struct parser *parser)
{
    struct node *number = new_node(parser, NODE_NUMBER);
    number->number = parser->lexer.token.number;
    return advance(parser) ? number : NULL;
}

static struct node *parse_brackets(struct parser *parser)
{
    struct node *inside = advance(parser) ? parse_nested(parser, parse_formula) : NULL;
    return inside && expect(parser, TOKEN_CLOSE, "an operator or ')'") ? inside : NULL;
}

static struct node *parse_operand(struct parser *parser)
{
    const struct formula_token *token = &parser->lexer.token;
    if (token->kind == TOKEN_OPERATOR && token->operation == OP_SUBTRACT) {
        struct node *negation = new_call(parser, OP_NEGATE);
        negation->child = advance(parser) ? parse_nested(parser, parse_operand) : NULL;
        return negation->child ? negation : NULL;
    }
    switch (token->kind) {
    case TOKEN_NUMBER:
        return parse_number(parser);
    case TOKEN_NAME:
        return parse_word(parser, WORD_NAME);
    case TOKEN_LITERAL:
        return parse_word(parser, WORD_LITERAL);
    case TOKEN_FUNCTION:
        return parse_function(parser);
    case TOKEN_QUERY:
        return parse_query(parser);
    case TOKEN_OPEN:
        return parse_brackets(parser);
    default:
        fail_expecting(parser, "a number, a name or '('");
        return NULL;
    }
}

static bool at_operator(const struct parser *parser, enum level loosest)
{
    const struct formula_token *token = &parser->lexer.token;
    return token->kind == TOKEN_OPERATOR && level_of(token->operation) >= loosest;
}

/* Each right side takes the operators that bind tighter, so what is left runs left to right. */
static struct node *parse_chain(struct parser *parser, enum level loosest)
{
    struct node *last = parse_operand(parser);
    if (!last || !at_operator(parser, loosest))
        return last;
    struct node *chain = new_node(parser, NODE_CHAIN);
    chain->child = last;
    while (at_operator(parser, loosest)) {
        const enum operation operation = parser->lexer.token.operation;
        if (!advance(parser))
            return NULL;
        last->next = parse_chain(parser, (enum level)(level_of(operation) + 1));
        last = last->next;
        if (!last)
            return NULL;
        last->joined_by = operation;
    }
    return chain;
}

static struct node *parse_formula(struct parser *parser)
{
    struct node *value = parse_chain(parser, LEVEL_OR);
    if (!value || parser->lexer.token.kind != TOKEN_IF)
        return value;
    struct node *choice = new_call(parser, OP_IF);
    choice->child = advance(parser) ? parse_chain(parser, LEVEL_OR) : NULL;
    if (!choice->child || !expect(parser, TOKEN_ELSE, "'else'"))
        return NULL;
    choice->child->next = value;
    value->next = parse_nested(parser, parse_formula);
    return value->next ? choice : NULL;
}

const struct node *formula_parse(const char *text, const struct known_names *vocabulary,
                                 struct arena *arena, struct error *err)
{
    if (strnlen(text, FORMULA_LENGTH_LIMIT + 1) > FORMULA_LENGTH_LIMIT) {
        error_usage(err, "column %d: the formula is too long; the limit is %d characters",
                    FORMULA_LENGTH_LIMIT + 1, FORMULA_LENGTH_LIMIT);
        return NULL;
    }
    struct parser parser = {.lexer = {.text = text, .vocabulary = vocabulary, .arena = arena},
                            .err = err};
    const struct node *tree = advance(&parser) ? parse_formula(&parser) : NULL;
    if (tree && parser.lexer.token.kind == TOKEN_CLOSE) {
        error_usage(err, "column %zu: this ')' closes no '('", parser.lexer.token.start + 1);
        return NULL;
    }
    return tree && expect(&parser, TOKEN_END, "an operator") ? tree : NULL;
}
