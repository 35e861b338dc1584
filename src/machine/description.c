#include "machine/description.h"

#include "base/containers/cpuset.h"
#include "base/files/file.h"
#include "base/number.h"
#include "base/text.h"

enum {
    PATH_LENGTH_LIMIT = 512,
    PATH_DEPTH_LIMIT = 16,
    FILE_COUNT_LIMIT = 200000,
    LEAF_COUNT_LIMIT = 4096,
    PMU_COUNT_LIMIT = 4096,
    REGISTER_COUNT = 4,
};

static bool check_path(const char *path, struct error *cause)
{
    size_t depth = 0;
    for (const char *at = path; *at; at++)
        depth += *at == '/';
    if (strlen(path) > PATH_LENGTH_LIMIT || depth > PATH_DEPTH_LIMIT)
        return error_set(cause, "a path may have at most %d bytes and %d parts", PATH_LENGTH_LIMIT,
                         PATH_DEPTH_LIMIT);
    if (path[0] != '/' || strstr(path, "//") || text_ends_with(path, "/"))
        return error_set(cause, "write a file's full path, such as " CPU_FOLDER "/online");
    return true;
}

/* Catches mistakes in the files without which a CPU or a PMU would vanish in silence. */
static bool check_content(const char *path, const char *text, struct error *cause)
{
    const char *name = file_base_name(path);
    bool of_pmu = text_starts_with(path, PMU_FOLDER "/") &&
                  strchr(path + sizeof(PMU_FOLDER), '/') == name - 1;
    uint64_t type = 0;
    if (of_pmu && text_equal(name, "type") && (!number_parse(text, &type) || type > UINT32_MAX))
        return error_set(cause, "a PMU's type must be a number, such as \"4\"");

    bool is_cpu_list = text_equal(path, CPU_FOLDER "/online") ||
                       text_equal(path, CPU_FOLDER "/present") ||
                       (text_starts_with(path, NODE_FOLDER "/") && text_equal(name, "cpulist")) ||
                       (of_pmu && (text_equal(name, "cpus") || text_equal(name, "cpumask")));
    struct cpuset cpus;
    return !is_cpu_list || cpuset_parse(&cpus, text, cause);
}

static struct described_file *add_node(struct description *description, const char *path)
{
    struct described_file *node = arena_alloc(&description->arena, sizeof(*node));
    const char *key = arena_strdup(&description->arena, path);
    node->name = file_base_name(key);
    strmap_put(&description->files, key, node);
    return node;
}

/* Enters the file, and those of its folders that are new. `path` is cut up on the way. */
static bool add_file(struct description *description, char *path, const char *text,
                     struct error *cause)
{
    if (strmap_get(&description->files, path))
        return error_set(cause, "it is given twice, or is also a folder of other files");
    struct described_file *node = add_node(description, path);
    node->text = arena_strdup(&description->arena, text);

    for (char *slash = strrchr(path, '/'); slash && slash != path; slash = strrchr(path, '/')) {
        *slash = '\0';
        struct described_file *known = strmap_get(&description->files, path);
        if (known && known->text)
            return error_set(cause, "its folder %s is also given as a file", path);
        struct described_file *folder = known ? known : add_node(description, path);
        node->next_sibling = folder->first_child;
        folder->first_child = node;
        if (known)
            break;
        node = folder;
    }
    return true;
}

static bool parse_file(struct description *description, const char *key, const json_t *value,
                       struct error *cause)
{
    if (!json_is_string(value) && !json_is_integer(value))
        return error_set(cause, "its content must be a string");
    char *text = json_is_string(value) ? mem_strdup(json_string_value(value))
                                       : mem_printf("%lld", (long long)json_integer_value(value));
    char *copy = mem_strdup(key);
    char *path = text_trim(copy);
    (void)text_trim(text);
    bool ok = check_path(path, cause) && check_content(path, text, cause) &&
              add_file(description, path, text, cause);
    free(copy);
    free(text);
    return ok;
}

static bool parse_leaf_key(const char *key, struct described_leaf *out)
{
    const char *dot = strchr(key, '.');
    char *first = mem_strndup(key, dot ? (size_t)(dot - key) : strlen(key));
    uint64_t leaf = 0, subleaf = 0;
    bool ok = number_parse(first, &leaf) && (!dot || number_parse(dot + 1, &subleaf));
    free(first);
    out->leaf = (uint32_t)leaf;
    out->subleaf = (uint32_t)subleaf;
    return ok && leaf <= UINT32_MAX && subleaf <= UINT32_MAX;
}

static bool parse_leaf(struct description *description, const char *key, const json_t *value,
                       struct error *cause)
{
    struct described_leaf leaf;
    if (!parse_leaf_key(key, &leaf))
        return error_set(cause, "write LEAF or LEAF.SUBLEAF, such as \"0xa\" or \"0x7.1\"");
    if (json_array_size(value) != REGISTER_COUNT)
        return error_set(cause, "it must be a list of four numbers: EAX, EBX, ECX and EDX");
    uint32_t *registers[] = {&leaf.registers.eax, &leaf.registers.ebx, &leaf.registers.ecx,
                             &leaf.registers.edx};
    for (size_t i = 0; i < REGISTER_COUNT; i++) {
        uint64_t number = 0;
        if (!json_to_number(json_array_get(value, i), &number) || number > UINT32_MAX)
            return error_set(cause, "E%cX must be a 32-bit number, such as \"0x18\"", "ABCD"[i]);
        *registers[i] = (uint32_t)number;
    }
    vec_each(other, &description->leaves) {
        if (other->leaf == leaf.leaf && other->subleaf == leaf.subleaf)
            return error_set(cause, "that leaf is given twice");
    }
    vec_push(&description->leaves, leaf);
    return true;
}

struct section_parser {
    const char *key;
    size_t limit;
    bool (*parse)(struct description *, const char *key, const json_t *value, struct error *);
};

static bool parse_section(struct description *description, const json_t *root,
                          const struct section_parser *parser, struct error *err)
{
    json_t *section = json_member(root, parser->key);
    if (!section || json_is_null(section))
        return true;
    if (!json_is_object(section) || json_object_size(section) > parser->limit)
        return error_set(err, "\"%s\" must be an object of at most %zu members", parser->key,
                         parser->limit);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(section, key, value) {
        struct error cause;
        if (!parser->parse(description, key, value, &cause))
            return error_set(err, "\"%.200s\" in \"%s\": %s", key, parser->key, cause.text);
    }
    return true;
}

static bool check_pmu_count(const struct description *description, struct error *err)
{
    const struct described_file *folder = strmap_get(&description->files, PMU_FOLDER);
    size_t count = 0;
    for (const struct described_file *pmu = folder ? folder->first_child : NULL; pmu;
         pmu = pmu->next_sibling)
        count++;
    return count <= PMU_COUNT_LIMIT ||
           error_set(err, "it passes the limit of %d PMUs", PMU_COUNT_LIMIT);
}

static bool parse_members(struct description *description, const json_t *root, struct error *err)
{
    static const struct section_parser files = {"files", FILE_COUNT_LIMIT, parse_file};
    static const struct section_parser leaves = {"cpuid", LEAF_COUNT_LIMIT, parse_leaf};

    char *arch = arena_strdup(&description->arena, json_member_text(root, "arch"));
    if (arch) {
        text_lower(arch);
        description->arch = text_trim(arch);
    }
    if (text_is_empty(description->arch))
        return error_set(err, "\"arch\" must be given, as `uname -m` prints it: \"x86_64\"");
    description->words = arena_strdup(&description->arena, json_member_text(root, "description"));
    return parse_section(description, root, &files, err) && check_pmu_count(description, err) &&
           parse_section(description, root, &leaves, err);
}

bool description_parse(struct description *description, const json_t *root, const char *name,
                       struct error *err)
{
    if (!json_is_object(root))
        return error_set(
            err, "%s: a machine description is a JSON object; `pmtop capture` writes one", name);
    return json_check_version(root, DESCRIPTION_VERSION, name, err) &&
           (parse_members(description, root, err) || error_prefix(err, "%s", name));
}

void description_free(struct description *description)
{
    strmap_free(&description->files);
    vec_free(&description->leaves);
    arena_free(&description->arena);
}
