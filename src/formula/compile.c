#include "formula/compile.h"

static bool fail_at(const struct node *node, struct error *err)
{
    return error_prefix(err, "column %zu", node->column);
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
        if (!builder_apply(compilation->builder, link->joined_by, operands, result, err))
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
    const double condition = operands[0].value;
    if (call->operation == OP_IF && operands[0].kind == OPERAND_CONSTANT && !isnan(condition))
        return formula_compile(compilation, condition != 0 ? rest : rest->next, result, err);

    for (size_t i = 1; rest && i < OPERAND_LIMIT; rest = rest->next, i++)
        if (!formula_compile(compilation, rest, &operands[i], err))
            return false;
    return builder_apply(compilation->builder, call->operation, operands, result, err) ||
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
