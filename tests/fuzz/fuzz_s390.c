/* The input stands for each of s390's three files at once. */
#include "machine/s390.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = mem_strndup((const char *)data, size);
    json_t *root = json_pack("{s:s, s:{s:o, s:o, s:o}}", "arch", "s390x", "files", S390_SYSINFO,
                             json_text(text), S390_SERVICE_LEVELS, json_text(text),
                             S390_BUFFER_SIZES, json_text(text));
    struct error err;
    struct reader *reader = reader_from_json(root, "input", &err);
    struct s390_cpumf cpumf;
    s390_read(&cpumf, reader);
    free(s390_cpu_id(&cpumf));
    (void)s390_has_counter(&cpumf, size);
    (void)s390_sampling_hz(&cpumf.sampling, cpumf.sampling.min_interval);
    (void)s390_buffer_bytes(cpumf.sampling.max_blocks * s390_diagnostic_factor(&cpumf.sampling));
    reader_free(reader);
    json_decref(root);
    free(text);
    return 0;
}
