#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/writers/writer.h"

void cell_add_time(struct strbuf *out, uint64_t time_ns, int decimals)
{
    number_add_fixed(out, (double)time_ns / (double)NS_PER_SECOND, decimals);
}

double cell_round_coverage(double coverage)
{
    /* The margin makes up for the float that the coverage was kept in. */
    const double parts = 1e6, margin = 0.05;
    return (double)(uint32_t)(coverage * parts + margin) / parts;
}

void cell_add_inert(struct strbuf *out, const char *text)
{
    const char first = text[strspn(text, " \t\r\n\v\f")];
    if (first && strchr("=+-@", first))
        strbuf_add_char(out, '\'');
    text_add_printable(out, text);
}
