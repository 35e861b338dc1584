#include "formula/compile.h"

static bool fail_at(const struct node *node, struct error *err)
{
    return error_prefix(err, "column %zu", node->column);
}

static bool is_empty_placeholder(struct operand operand)
{
    return operand.is_placeholder && !operation_holds(operand.value);
}

/* builder_apply(), which also passes on what is known of missing events. */
static bool apply(struct builder *builder, enum operation operation,
                  const struct operand operands[], struct operand *result, struct error *err)
{
    const bool scales = operation == OP_MULTIPLY || operation == OP_DIVIDE || operation == OP_RATIO;
    struct operand cause = {0};
    for (unsigned i = 0; i < operation_arity(operation); i++)
        if (operands[i].missing && !cause.is_placeholder)
            cause = operands[i];

    /* No count can make anything of a product or a quotient with such a 0 in it. */
    if (scales && (is_empty_placeholder(operands[0]) || is_empty_placeholder(operands[1]))) {
        const double a = is_empty_placeholder(operands[0]) ? operands[0].value : 1;
        const double b = is_empty_placeholder(operands[1]) ? operands[1].value : 1;
        *result = operand_constant(operation_apply(operation, a, b, 0));
    } else if (!builder_apply(builder, operation, operands, result, err)) {
        return false;
    }
    if (result->kind == OPERAND_CONSTANT) {
        result->missing = cause.missing;
        result->is_placeholder = cause.is_placeholder;
    }
    return true;
}

static bool has_name(const struct node *tree)
{
    for (const struct node *child = tree->child; child; child = child->next)
        if (has_name(child))
            return true;
    return tree->kind == NODE_WORD && tree->word == WORD_NAME;
}

/* Only the branch that a constant condition takes. */
static bool compile_branch(const struct compilation *compilation, struct operand condition,
                           const struct node *branches, struct operand *result, struct error *err)
{
    const struct node *taken = condition.value != 0 ? branches : branches->next;
    const struct node *other = condition.value != 0 ? branches->next : branches;
    if (!formula_compile(compilation, taken, result, err))
        return false;
    if (condition.missing && result->kind == OPERAND_CONSTANT && !operation_holds(result->value) &&
        has_name(other)) {
        result->missing = condition.missing;
        result->is_placeholder = true;
    }
    return true;
}

static bool compile_chain(const struct compilation *compilation, const struct node *chain,
                          struct operand *result, struct error *err)
{
    if (!formula_compile(compilation, chain->child, result, err))
        return false;
    for (const struct node *link = chain->child->next; link; link = link->next) {
        struct operand operands[OPERAND_LIMIT] = {*result};
        if (!formula_compile(compilation, link, &operands[1], err))
            return false;
        if (!apply(compilation->builder, link->joined_by, operands, result, err))
            return fail_at(link, err);
    }
    return true;
}

static bool compile_call(const struct compilation *compilation, const struct node *call,
                         struct operand *result, struct error *err)
{
    struct operand operands[OPERAND_LIMIT] = {0};
    if (!formula_compile(compilation, call->child, &operands[0], err))
        return false;
    const struct node *rest = call->child->next;
    if (call->operation == OP_IF && operands[0].kind == OPERAND_CONSTANT &&
        !isnan(operands[0].value))
        return compile_branch(compilation, operands[0], rest, result, err);

    for (size_t i = 1; rest && i < OPERAND_LIMIT; rest = rest->next, i++)
        if (!formula_compile(compilation, rest, &operands[i], err))
            return false;
    return apply(compilation->builder, call->operation, operands, result, err) ||
           fail_at(call, err);
}

bool formula_compile(const struct compilation *compilation, const struct node *tree,
                     struct operand *result, struct error *err)
{
    if (tree->kind == NODE_CHAIN)
        return compile_chain(compilation, tree, result, err);
    if (tree->kind == NODE_CALL)
        return compile_call(compilation, tree, result, err);
    if (tree->kind == NODE_WORD)
        return compilation->meaning(compilation->data, tree->word, tree->name, result, err) ||
               fail_at(tree, err);
    *result = operand_constant(tree->number);
    return true;
}
