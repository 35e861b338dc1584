#include "machine/machine.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "machine/field.h"

enum {
    VALUE_SIZE = 128,
    ARM_USUAL_COUNTERS = 6,
};

const char *const machine_cpuinfo_labels[] = {
    "cpu", "cpu model", "revision", "uarch", "mvendorid", "marchid", "mimpid", NULL,
};

static enum arch arch_of(const char *uname)
{
    static const struct {
        const char *prefix;
        enum arch arch;
    } prefixes[] = {
        {"x86", ARCH_X86},       {"amd64", ARCH_X86},   {"i386", ARCH_X86},
        {"i486", ARCH_X86},      {"i586", ARCH_X86},    {"i686", ARCH_X86},
        {"aarch64", ARCH_ARM64}, {"arm64", ARCH_ARM64}, {"armv8", ARCH_ARM64},
        {"s390", ARCH_S390},     {"ppc", ARCH_POWERPC}, {"powerpc", ARCH_POWERPC},
        {"riscv", ARCH_RISCV},   {"alpha", ARCH_ALPHA},
    };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (text_starts_with(uname, prefixes[i].prefix))
            return prefixes[i].arch;
    }
    return ARCH_OTHER;
}

const char *arch_name(enum arch arch)
{
    static const char *const names[] = {
        [ARCH_OTHER] = "other", [ARCH_X86] = "x86",         [ARCH_ARM64] = "arm64",
        [ARCH_S390] = "s390",   [ARCH_POWERPC] = "powerpc", [ARCH_RISCV] = "riscv",
        [ARCH_ALPHA] = "alpha",
    };
    return names[arch];
}

static void identify_x86(struct machine *machine)
{
    struct x86_cpu *cpu = &machine->x86;
    x86_read(cpu, machine->reader);
    machine->under_hypervisor = cpu->under_hypervisor;
    if (cpu->vendor_id[0] && cpu->family)
        machine->cpu_id =
            mem_printf("%s-%u-%X-%X", cpu->vendor_id, cpu->family, cpu->model, cpu->stepping);
    if (cpu->brand[0])
        machine->cpu_name = mem_strdup(cpu->brand);
}

static void identify_s390(struct machine *machine)
{
    struct s390_cpumf *cpumf = &machine->s390;
    s390_read(cpumf, machine->reader);
    machine->under_hypervisor = cpumf->under_hypervisor;
    machine->cpu_id = s390_cpu_id(cpumf);
    const char *name = s390_machine_name(cpumf);
    if (name)
        machine->cpu_name = mem_printf("IBM %s", name);
    else if (cpumf->machine_type[0])
        machine->cpu_name = mem_printf("IBM Z type %s", cpumf->machine_type);
}

/* Of the first CPU that tells it: one that is offline does not. NULL when none does. */
static char *read_midr(const struct reader *reader, const struct cpuset *cpus)
{
    cpuset_each(cpu, cpus) {
        uint64_t midr = 0;
        if (reader_number(reader, PATH_OF(CPU_FOLDER "/cpu%d/" MIDR_FILE, cpu), &midr))
            return mem_printf("0x%016" PRIx64, midr);
    }
    return NULL;
}

/* The line reads "revision : 2.2 (pvr 004e 1202)". */
static char *powerpc_id(const char *cpuinfo)
{
    char revision[VALUE_SIZE];
    field_find(cpuinfo, "revision", revision, sizeof(revision));
    const char *pvr = strstr(revision, "(pvr ");
    if (!pvr)
        return NULL;
    char *rest = NULL;
    unsigned long version = strtoul(pvr + strlen("(pvr "), &rest, 16);
    return mem_printf("0x%04lx%04lx", version, strtoul(rest, NULL, 16));
}

static char *riscv_id(const char *cpuinfo)
{
    char vendor[VALUE_SIZE], design[VALUE_SIZE], implementation[VALUE_SIZE];
    if (!field_find(cpuinfo, "mvendorid", vendor, sizeof(vendor)) ||
        !field_find(cpuinfo, "marchid", design, sizeof(design)) ||
        !field_find(cpuinfo, "mimpid", implementation, sizeof(implementation)))
        return NULL;
    return mem_printf("%s-%s-%s", vendor, design, implementation);
}

static void identify_by_cpuinfo(struct machine *machine)
{
    char *cpuinfo = reader_text(machine->reader, CPUINFO_FILE);
    char name[VALUE_SIZE];
    if (field_find(cpuinfo, "cpu model", name, sizeof(name)) ||
        field_find(cpuinfo, "cpu", name, sizeof(name)) ||
        field_find(cpuinfo, "uarch", name, sizeof(name)))
        machine->cpu_name = mem_strdup(name);
    if (machine->arch == ARCH_POWERPC)
        machine->cpu_id = powerpc_id(cpuinfo);
    else if (machine->arch == ARCH_RISCV)
        machine->cpu_id = riscv_id(cpuinfo);
    else if (machine->arch == ARCH_ALPHA && text_starts_with(name, "EV5"))
        machine->cpu_id = mem_strdup("alpha-ev5"); /* the EV56 has the same counters */
    free(cpuinfo);
}

/* Only x86 and s390 say that they are guests; elsewhere the firmware's maker gives it away. */
static bool firmware_is_virtual(const struct reader *reader)
{
    static const struct {
        const char *file, *start;
    } signs[] = {
        {DMI_VENDOR_FILE, "QEMU"},      {DMI_VENDOR_FILE, "VMware"},
        {DMI_VENDOR_FILE, "Parallels"}, {DMI_VENDOR_FILE, "Apple"},
        {DMI_VENDOR_FILE, "Google"},    {DEVICE_TREE_FILE, "linux,dummy-virt"},
        {HYPERVISOR_FILE, "xen"},
    };
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(signs) && !found; i++) {
        char *text = reader_text(reader, signs[i].file);
        found = text && text_starts_with(text, signs[i].start);
        free(text);
    }
    return found;
}

/* Sets `arch`, `cpu_id`, `cpu_name`, `under_hypervisor`, and `x86` or `s390`. Needs the topology.
 */
static void identify(struct machine *machine)
{
    machine->arch = arch_of(reader_arch(machine->reader));
    if (machine->arch == ARCH_X86) {
        identify_x86(machine);
    } else if (machine->arch == ARCH_S390) {
        identify_s390(machine);
    } else {
        if (machine->arch == ARCH_ARM64)
            machine->cpu_id = read_midr(machine->reader, &machine->topology.online);
        else
            identify_by_cpuinfo(machine);
        machine->under_hypervisor = firmware_is_virtual(machine->reader);
    }
    if (!machine->cpu_id)
        machine->cpu_id = mem_strdup("");
    if (!machine->cpu_name)
        machine->cpu_name = mem_strdup(reader_arch(machine->reader));
}

/* A hypervisor may give its guests 0 for the register behind caps/slots. 0 for another core. */
static unsigned slots_of_model(const char *cpu_id)
{
    static const struct {
        uint64_t midr;
        unsigned slots;
    } models[] = {
        {0x410fd400, 8},  /* Neoverse V1 */
        {0x410fd490, 5},  /* Neoverse N2 */
        {0x410fd4f0, 8},  /* Neoverse V2 */
        {0x410fd830, 10}, /* Neoverse V3 */
        {0x410fd8e0, 5},  /* Neoverse N3 */
        {0x6d0fd490, 5},  /* Cobalt 100 */
        {0xc00fac30, 4},  /* AmpereOne */
    };
    const uint64_t variant_and_revision = 0xf0000f;
    uint64_t midr = 0;
    if (!cpu_id || !number_parse(cpu_id, &midr))
        return 0;
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        if (models[i].midr == (midr & ~variant_and_revision))
            return models[i].slots;
    }
    return 0;
}

/* Sets a core PMU's `cpu_id` and its numbers of counters. */
static void complete_core_pmu(const struct machine *machine, struct pmu *pmu)
{
    if (machine->arch == ARCH_X86) {
        x86_count_counters(&machine->x86, machine->reader, pmu);
    } else if (machine->arch == ARCH_ARM64) {
        pmu->cpu_id = read_midr(machine->reader, &pmu->cpus);
        pmu->general_counters = ARM_USUAL_COUNTERS; /* sysfs does not tell */
        pmu->fixed_counters = 1;
        pmu->counters_assumed = true;
        if (!pmu->slots)
            pmu->slots = slots_of_model(pmu->cpu_id);
    }
    if (!pmu->cpu_id) /* another cluster's id would select the wrong tables */
        pmu->cpu_id = mem_strdup(machine->arch == ARCH_ARM64 ? "" : machine->cpu_id);
}

static const char *hypervisor_fix(const struct machine *machine)
{
    static const char *const fixes[][2] = {
        {"KVMKVMKVM", "start it with `-cpu host` (QEMU/KVM)"},
        {"VMwareVMware", "turn on its virtual CPU performance counters (VMware)"},
        {"Microsoft Hv", "run `Set-VMProcessor NAME -Perfmon pmu` on the host (Hyper-V)"},
        {"XenVMMXenVMM", "boot Xen with `vpmu=1`"},
    };
    const char *fix = text_look_up(machine->x86.hypervisor_id, fixes, COUNT_OF(fixes));
    return fix ? fix : "turn on its virtual PMU";
}

/* For a machine without a core PMU: the cause and the fix, for the caller to free. */
static char *no_pmu_reason(const struct machine *machine)
{
    if (!machine->pmus.count)
        return mem_strdup(machine->kernel ? "no PMU is visible under " PMU_FOLDER
                                            "; mount sysfs, on a kernel with perf events"
                                          : "the description has no PMU under " PMU_FOLDER);
    if (machine->arch == ARCH_S390)
        return mem_strdup(machine->under_hypervisor
                              ? "a z/VM or KVM guest has no counter facility; run in an LPAR"
                              : "no counter facility is available; authorize counter sets in the "
                                "partition's activation profile");
    if (machine->under_hypervisor)
        return mem_printf("the hypervisor hides the PMU from this virtual machine; %s, or use a "
                          "bare-metal instance",
                          hypervisor_fix(machine));
    if (machine->x86.leaf_is_zero)
        return mem_strdup("CPUID leaf 0xA reports no PMU, so a hypervisor or the firmware hides "
                          "it; turn the counters on there");
    return mem_strdup("the kernel found no hardware PMU; in a virtual machine turn on its virtual "
                      "PMU, and otherwise try a newer kernel");
}

static void read_pmus(struct machine *machine)
{
    AUTO_FREE(strlist) names = {0};
    reader_list(machine->reader, PMU_FOLDER, &names);
    vec_each(name, &names) {
        const struct pmu *previous =
            machine->pmus.count ? &machine->pmus.items[machine->pmus.count - 1] : NULL;
        struct pmu pmu;
        if (!pmu_read(&pmu, machine->reader, *name, &machine->topology.present, previous))
            continue;
        if (pmu.class == PMU_CORE && machine->x86.leaf_is_zero) {
            pmu_free(&pmu); /* only a description can disagree with its own CPUID */
            continue;
        }
        if (pmu.class == PMU_CORE) {
            complete_core_pmu(machine, &pmu);
            machine->core_pmu_count++;
        }
        vec_push(&machine->pmus, pmu);
    }
}

struct machine *machine_open(struct reader *reader, const struct kernel *kernel)
{
    struct machine *machine = mem_alloc(sizeof(*machine));
    machine->reader = reader;
    machine->kernel = kernel;
    machine->description = reader_description(reader);
    topology_read(&machine->topology, reader);
    identify(machine);
    read_pmus(machine);
    if (!machine->core_pmu_count)
        machine->no_pmu_reason = no_pmu_reason(machine);
    uint64_t watchdog = 0;
    machine->nmi_watchdog = reader_number(reader, NMI_WATCHDOG_FILE, &watchdog) && watchdog;
    permission_probe(&machine->permission, reader, kernel);
    return machine;
}

void machine_close(struct machine *machine)
{
    if (!machine)
        return;
    vec_each(pmu, &machine->pmus)
        pmu_free(pmu);
    vec_free(&machine->pmus);
    permission_free(&machine->permission);
    topology_free(&machine->topology);
    reader_free(machine->reader);
    free(machine->cpu_id);
    free(machine->cpu_name);
    free(machine->no_pmu_reason);
    free(machine);
}

const struct pmu *machine_find_pmu(const struct machine *machine, const char *name)
{
    return vec_find(pmu, &machine->pmus, strcmp(pmu->name, name) == 0);
}

const struct pmu *machine_core_pmu(const struct machine *machine, size_t index)
{
    return vec_find(pmu, &machine->pmus, pmu->class == PMU_CORE && index-- == 0);
}

const struct pmu *machine_core_pmu_of_cpu(const struct machine *machine, int cpu)
{
    return vec_find(pmu, &machine->pmus, pmu->class == PMU_CORE && cpuset_has(&pmu->cpus, cpu));
}
