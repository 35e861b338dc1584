/* The operations of the metric language and what each one yields. */
#ifndef PMTOP_FORMULA_OPERATION_H
#define PMTOP_FORMULA_OPERATION_H

#include <math.h>
#include <stdbool.h>

enum operation {
    OP_VALUE, /* its operand, unchanged */
    OP_NEGATE,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_LESS,
    OP_GREATER,
    OP_AT_MOST,
    OP_AT_LEAST,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_MIN,
    OP_MAX,
    OP_RATIO,
    OP_IF, /* the condition, the value if it holds, the value if not */
};

enum {
    OPERATION_COUNT = OP_IF + 1,
    OPERAND_LIMIT = 3
};

/* A row may cover only a part of the machine, and numbers such as #num_packages shrink with it. */
enum row_share {
    SHARE_OF_SOCKETS,
    SHARE_OF_CORES,
    SHARE_OF_CPUS,
    ROW_SHARE_COUNT
};

static inline unsigned operation_arity(enum operation operation)
{
    if (operation == OP_IF)
        return 3;
    return operation == OP_VALUE || operation == OP_NEGATE ? 1 : 2;
}

/* Neither 0 nor NaN. */
static inline bool operation_holds(double value)
{
    return value < 0 || value > 0;
}

/* `value`, unless an operand is NaN. */
static inline double operation_if_known(double a, double b, double value)
{
    return isunordered(a, b) ? (double)NAN : value;
}

/* Folding and running share this, so they cannot disagree. */
static inline __attribute__((always_inline)) double operation_apply(enum operation operation,
                                                                    double a, double b, double c)
{
    switch (operation) {
    case OP_VALUE:
        return a;
    case OP_NEGATE:
        return -a;
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return b == 0 ? (double)NAN : a / b;
    case OP_REMAINDER:
        return fmod(trunc(a), trunc(b));
    case OP_LESS:
        return operation_if_known(a, b, a < b);
    case OP_GREATER:
        return operation_if_known(a, b, a > b);
    case OP_AT_MOST:
        return operation_if_known(a, b, a <= b);
    case OP_AT_LEAST:
        return operation_if_known(a, b, a >= b);
    case OP_EQUAL:
        return operation_if_known(a, b, a == b);
    case OP_UNEQUAL:
        return operation_if_known(a, b, a != b);
    case OP_AND:
        return a == 0 || b == 0 ? 0 : operation_if_known(a, b, 1);
    case OP_OR:
        return operation_holds(a) || operation_holds(b) ? 1 : operation_if_known(a, b, 0);
    case OP_XOR:
        return operation_if_known(a, b, (a != 0) != (b != 0));
    case OP_MIN:
        return operation_if_known(a, b, a < b ? a : b);
    case OP_MAX:
        return operation_if_known(a, b, a > b ? a : b);
    case OP_RATIO:
        return b == 0 ? 0 : a / b;
    case OP_IF:
        return operation_if_known(a, a, a != 0 ? b : c);
    }
    return (double)NAN;
}

#endif
