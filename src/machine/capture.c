/* Only the files, lines and leaves named here are copied, so nothing that identifies the computer
 * or its owner can slip in. */
#include "machine/capture.h"

#include <stdio.h>

#include "base/text.h"
#include "machine/field.h"
#include "machine/generic.h"

struct capture {
    const struct reader *reader;
    json_t *files;
};

static void put_file(const struct capture *capture, const char *path, const char *text)
{
    char *line = mem_printf("%s\n", text);
    json_object_set_new(capture->files, path, json_text(line));
    free(line);
}

PRINTF_LIKE(2, 3) static void copy_file(const struct capture *capture, const char *format, ...)
{
    char *path = mem_print_arguments(format);
    char *text = reader_text(capture->reader, path);
    if (text)
        put_file(capture, path, text);
    free(text);
    free(path);
}

/* Copies the first line of each of `labels`, which ends in NULL. */
static void copy_fields(const struct capture *capture, const char *path, const char *const *labels)
{
    char *text = reader_text(capture->reader, path);
    AUTO_FREE(strbuf) kept = {0};
    for (; *labels; labels++) {
        char value[128];
        if (field_find(text, *labels, value, sizeof(value)))
            strbuf_addf(&kept, "%s%s: %s", kept.length ? "\n" : "", *labels, value);
    }
    if (kept.length)
        put_file(capture, path, strbuf_text(&kept));
    free(text);
}

static void copy_last_cache(const struct capture *capture, int cpu)
{
    char *folder = topology_cache_folder(capture->reader, cpu);
    if (!folder)
        return;
    copy_file(capture, "%s/level", folder);
    copy_file(capture, "%s/id", folder);
    copy_file(capture, "%s/shared_cpu_list", folder);
    free(folder);
}

static void copy_topology(const struct capture *capture, const struct topology *topology)
{
    copy_file(capture, CPU_FOLDER "/online");
    copy_file(capture, CPU_FOLDER "/present");
    copy_file(capture, CPU_FOLDER "/smt/active");
    cpuset_each(cpu, &topology->online) {
        copy_file(capture, CPU_FOLDER "/cpu%d/topology/physical_package_id", cpu);
        copy_file(capture, CPU_FOLDER "/cpu%d/topology/die_id", cpu);
        copy_file(capture, CPU_FOLDER "/cpu%d/topology/cluster_id", cpu);
        copy_last_cache(capture, cpu);
        copy_file(capture, CPU_FOLDER "/cpu%d/topology/core_id", cpu);
        copy_file(capture, CPU_FOLDER "/cpu%d/topology/thread_siblings_list", cpu);
        copy_file(capture, CPU_FOLDER "/cpu%d/" MIDR_FILE, cpu);
    }
    AUTO_FREE(strlist) nodes = {0};
    reader_list(capture->reader, NODE_FOLDER, &nodes);
    vec_each(node, &nodes)
        copy_file(capture, NODE_FOLDER "/%s/cpulist", *node);
}

static void copy_pmu(const struct capture *capture, const char *pmu)
{
    static const char *const files[] = {"type", "cpus", "cpumask", "identifier"};
    static const char *const folders[] = {"/format", "/events", "/caps"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        copy_file(capture, PMU_FOLDER "/%s/%s", pmu, files[i]);
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        AUTO_FREE(strlist) names = {0};
        reader_list(capture->reader, PATH_OF(PMU_FOLDER "/%s%s", pmu, folders[i]), &names);
        vec_each(name, &names)
            copy_file(capture, PMU_FOLDER "/%s%s/%s", pmu, folders[i], *name);
    }
}

static void copy_tracepoints(const struct capture *capture, const char *tracefs)
{
    const char *events = PATH_OF("%s/events", tracefs);
    AUTO_FREE(strlist) systems = {0};
    reader_list(capture->reader, events, &systems);
    vec_each(system, &systems) {
        AUTO_FREE(strlist) names = {0};
        reader_list(capture->reader, PATH_OF("%s/%s", events, *system), &names);
        vec_each(name, &names)
            copy_file(capture, "%s/%s/%s/id", events, *system, *name);
    }
    copy_file(capture, "%s/available_events", tracefs);
}

static void note_lacking_events(const struct capture *capture, const struct machine *machine)
{
    for (size_t i = 0; i < machine->core_pmu_count; i++) {
        const struct pmu *pmu = machine_core_pmu(machine, i);
        char *text = generic_list_lacking(machine, pmu);
        if (!text_is_empty(text))
            put_file(capture, PATH_OF(GENERIC_LACKING_FILE, pmu->name), text);
        free(text);
    }
}

static void copy_s390(const struct capture *capture)
{
    static const char *const labels[] = {"Manufacturer", "Type", "Model", "VM00 Control Program",
                                         NULL};
    copy_fields(capture, S390_SYSINFO, labels);
    copy_file(capture, S390_BUFFER_SIZES);

    char *text = reader_text(capture->reader, S390_SERVICE_LEVELS);
    AUTO_FREE(strbuf) kept = {0};
    for (char *cursor = text, *line; cursor && (line = text_next_line(&cursor));) {
        if (text_starts_with(line, "CPU-MF:"))
            strbuf_addf(&kept, "%s%s", kept.length ? "\n" : "", text_trim(line));
    }
    put_file(capture, S390_SERVICE_LEVELS, strbuf_text(&kept));
    free(text);
}

static void copy_identity(const struct capture *capture, enum arch arch)
{
    if (arch == ARCH_S390) {
        copy_s390(capture);
    } else if (arch != ARCH_X86) {
        copy_fields(capture, CPUINFO_FILE, machine_cpuinfo_labels);
        copy_file(capture, DMI_VENDOR_FILE);
        copy_file(capture, DEVICE_TREE_FILE);
        copy_file(capture, HYPERVISOR_FILE);
    }
}

static json_t *describe_cpuid(const struct reader *reader)
{
    json_t *leaves = json_object();
    for (size_t i = 0; i < x86_leaf_count; i++) {
        struct cpuid leaf;
        if (!reader_cpuid(reader, x86_leaves[i], 0, &leaf))
            continue;
        if (x86_leaves[i] == 1) /* the top byte is the number of whichever CPU ran this */
            leaf.ebx &= 0x00FFFFFFU;
        char key[16];
        (void)snprintf(key, sizeof(key), "0x%x", (unsigned)x86_leaves[i]);
        json_object_set_new(leaves, key,
                            json_pack("[oooo]", json_hex(leaf.eax), json_hex(leaf.ebx),
                                      json_hex(leaf.ecx), json_hex(leaf.edx)));
    }
    return leaves;
}

json_t *machine_describe(const struct machine *machine, bool with_all_events)
{
    const struct capture capture = {machine->reader, json_object()};
    copy_topology(&capture, &machine->topology);
    copy_identity(&capture, machine->arch);
    copy_file(&capture, PARANOID_FILE);
    copy_file(&capture, NMI_WATCHDOG_FILE);
    vec_each(pmu, &machine->pmus)
        copy_pmu(&capture, pmu->name);
    if (with_all_events)
        note_lacking_events(&capture, machine);
    if (with_all_events && machine->permission.tracefs == TRACEFS_READABLE)
        copy_tracepoints(&capture, machine->permission.tracefs_path);

    json_t *root =
        json_pack("{s:i, s:o, s:o}", "version", DESCRIPTION_VERSION, "arch",
                  json_text(reader_arch(machine->reader)), "description",
                  json_text(machine->description ? machine->description : machine->cpu_name));
    if (machine->arch == ARCH_X86)
        json_object_set_new(root, "cpuid", describe_cpuid(machine->reader));
    json_object_set_new(root, "files", capture.files);
    return root;
}
