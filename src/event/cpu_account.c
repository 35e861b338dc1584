#include "event/cpu_account.h"

#include "base/text.h"

enum cpu_account_kind cpu_account_named(const char *canonical)
{
    static const char *const names[CPU_ACCOUNT_COUNT] = {
        [CPU_ACCOUNT_BUSY] = "cpu-busy-time",
        [CPU_ACCOUNT_STEAL] = "cpu-steal-time",
        [CPU_ACCOUNT_TOTAL] = "cpu-total-time",
    };
    return (enum cpu_account_kind)text_index(canonical, names, CPU_ACCOUNT_COUNT);
}
