/* The CPU-measurement facilities of an s390 partition. */
#ifndef PMTOP_MACHINE_S390_H
#define PMTOP_MACHINE_S390_H

#include "machine/reader.h"

#define S390_SYSINFO "/proc/sysinfo"
#define S390_SERVICE_LEVELS "/proc/service_levels"
#define S390_BUFFER_SIZES "/sys/module/kernel/parameters/cpum_sfb_size"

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
    char machine_type[8];             /* "8561" */
    char manufacturer[20], model[40]; /* "IBM"; "703 T01" */
    bool under_hypervisor;
    bool has_counters;
    unsigned first_version, second_version, authorization;
    struct s390_sampling sampling;
};

void s390_read(struct s390_cpumf *cpumf, const struct reader *reader);

/* perf's id, for the caller to free: "IBM,8561,703,T01,3.6,0007". "" when not known. */
char *s390_cpu_id(const struct s390_cpumf *cpumf);

/* "z15"; NULL for a type that is not known. */
const char *s390_machine_name(const struct s390_cpumf *cpumf);

/* Samples a second at an interval of `cycles`; 0 for an interval of 0. */
uint64_t s390_sampling_hz(const struct s390_sampling *sampling, uint64_t cycles);

/* How many times more blocks diagnostic mode takes; 0 unless both modes are authorized. */
uint64_t s390_diagnostic_factor(const struct s390_sampling *sampling);

/* The memory that so many sample data blocks take, with their table pages. */
uint64_t s390_buffer_bytes(uint64_t blocks);

/* For people: "problem state". */
const char *s390_set_label(enum s390_set set);

/* "problem-state" */
const char *s390_set_name(enum s390_set set);
bool s390_set_authorized(const struct s390_cpumf *cpumf, enum s390_set set);

/* False for a number that lies in no set. */
bool s390_set_of_counter(uint64_t counter, enum s390_set *set);

/* Whether the facility's versions reach that counter. */
bool s390_has_counter(const struct s390_cpumf *cpumf, uint64_t counter);

#endif
