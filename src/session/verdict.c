#include "session/verdict.h"

#include "base/number.h"
#include "session/selection_state.h"
#include "stats/units.h"

/* How one watch's finest rows stand. */
struct survey {
    size_t judged, alarms;
    const struct aggr_group *worst; /* of those that alarm */
    struct value worst_value;
    double mildest;
    bool is_one_socket; /* all that alarm are in the worst one's */
};

static void note_alarm(struct survey *survey, const struct watch *watch,
                       const struct aggr_group *group, struct value value)
{
    const bool is_first = !survey->alarms++;
    survey->is_one_socket =
        is_first || (survey->is_one_socket && group->aggr.socket == survey->worst->aggr.socket);
    if (is_first || alarm_is_worse(watch, survey->mildest, value.number))
        survey->mildest = value.number;
    if (is_first || alarm_is_worse(watch, value.number, survey->worst_value.number)) {
        survey->worst = group;
        survey->worst_value = value;
    }
}

static struct survey survey_of(const struct results *results, const struct watch *watch,
                               bool of_totals)
{
    struct survey survey = {0};
    struct evaluator evaluator;
    results_bind(results, &evaluator, watch);
    const struct grouping *groups = results_rows(results, watch, BY_AGGR_ID);
    vec_each(group, groups) {
        const struct value value = (of_totals ? evaluator_total : evaluator_read)(
            &evaluator, group, results_shown_frame(results));
        const enum standing standing = results_judge(results, &evaluator, group, value, of_totals);
        survey.judged += standing != STANDING_UNJUDGED;
        if (standing == STANDING_ALARM)
            note_alarm(&survey, watch, group, value);
    }
    return survey;
}

static void add_row(struct strbuf *text, const struct aggr_group *group)
{
    if (group_kind(group) == AGGR_PROCESS && group->aggr.id > 0)
        strbuf_addf(text, "%s %d", group->aggr.comm, group->aggr.id);
    else
        strbuf_add(text, group->label);
}

/* "all 8 CPUs", "3 CPUs of socket1" */
static void add_rows(struct strbuf *text, const struct results *results,
                     const struct survey *survey, const char *all)
{
    const enum aggr_kind kind = group_kind(survey->worst);
    size_t cpus = 0;
    vec_each(group, results_grouping(results, BY_AGGR_ID))
        cpus += group_kind(group) == AGGR_CPU;
    const bool is_all = kind == AGGR_CPU && survey->alarms == cpus;
    strbuf_addf(text, "%s%zu %s", is_all ? all : "", survey->alarms, grouping_noun(survey->worst));
    if (survey->is_one_socket && results_grouping(results, BY_SOCKET)->count > 1)
        strbuf_addf(text, " of socket%d", survey->worst->aggr.socket);
}

static void say_busy(struct strbuf *text, const struct results *results,
                     const struct survey *survey)
{
    if (survey->alarms == 1) {
        strbuf_addf(text, "%s is %.0f%% busy.", survey->worst->label, survey->mildest);
        return;
    }
    add_rows(text, results, survey, "All ");
    strbuf_addf(text, " are %s%.0f%% busy.", survey->mildest < 100 ? "at least " : "",
                floor(survey->mildest));
}

static void say_past_threshold(struct strbuf *text, const struct results *results,
                               const struct watch *watch, const struct survey *survey)
{
    const enum aggr_kind kind = group_kind(survey->worst);
    strbuf_addf(text, "%s is %s", watch->name, watch->low_is_bad ? "low" : "high");
    if (kind != AGGR_ANYWHERE) {
        strbuf_add(text, kind == AGGR_PROCESS ? " in " : " on ");
        if (survey->alarms > 1) {
            add_rows(text, results, survey, "all ");
            strbuf_add(text, ", worst ");
        }
        add_row(text, survey->worst);
    }
    char digits[NUMBER_SHORT_SIZE];
    number_short(digits, survey->worst_value.number);
    strbuf_addf(text, " (%s%s%s).", survey->worst_value.state == STATE_ESTIMATED ? "~" : "", digits,
                units_are_percent(watch) ? "%" : "");
}

static bool can_alarm(const struct watch *watch)
{
    return watch->state == STATE_AVAILABLE && watch->threshold;
}

bool verdict_is_possible(const struct selection *selection)
{
    return vec_any(watch, &selection->watches, can_alarm(*watch));
}

bool verdict_write(struct strbuf *text, const struct results *results,
                   const struct selection *selection, bool of_totals)
{
    bool has_judged = false;
    strbuf_truncate(text, 0);
    vec_each(watch, &selection->watches) {
        if (!can_alarm(*watch))
            continue;
        const struct survey survey = survey_of(results, *watch, of_totals);
        has_judged |= survey.judged > 0;
        if (!survey.alarms)
            continue;
        strbuf_add(text, text->length ? " " : "");
        if (*watch == selection_find(selection, CPU_BUSY_METRIC))
            say_busy(text, results, &survey);
        else
            say_past_threshold(text, results, *watch, &survey);
    }
    const bool alarms = text->length > 0;
    if (has_judged && !alarms)
        strbuf_add(text, "Nothing is past its threshold.");
    return alarms;
}
