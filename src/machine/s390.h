/* The CPU-measurement facilities of an s390 partition. */
#ifndef PMTOP_MACHINE_S390_H
#define PMTOP_MACHINE_S390_H

#include "machine/reader.h"

enum s390_set {
    S390_BASIC,
    S390_PROBLEM_STATE,
    S390_CRYPTO,
    S390_EXTENDED,
    S390_MT_DIAGNOSTIC,
    S390_COPROCESSOR_GROUP,
    S390_SET_COUNT,
};

struct s390_sampling {
    bool present;
    uint64_t min_interval, max_interval;  /* in cycles */
    uint64_t cpu_speed;                   /* cycles a microsecond */
    uint64_t basic_size, diagnostic_size; /* of a sample; 0 when that mode is not authorized */
    uint64_t min_blocks, max_blocks;      /* 0 when not known */
};

struct s390_cpumf {
    char machine_type[8]; /* "8561" */
    bool has_counters;
    unsigned first_version, second_version, authorization;
    struct s390_sampling sampling;
};

void s390_read(struct s390_cpumf *cpumf, const struct reader *reader);

/* "problem-state" */
const char *s390_set_name(enum s390_set set);
bool s390_set_authorized(const struct s390_cpumf *cpumf, enum s390_set set);

/* False for a number that lies in no set. */
bool s390_set_of_counter(uint64_t counter, enum s390_set *set);

/* Whether the facility's versions reach that counter. */
bool s390_has_counter(const struct s390_cpumf *cpumf, uint64_t counter);

#endif
