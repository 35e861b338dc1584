#include "machine/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#define HAVE_CPUID
#endif

#include "base/files/embedded.h"
#include "base/number.h"
#include "base/text.h"
#include "machine/description.h"

#define EXAMPLE_FOLDER "config/machines"

enum {
    DESCRIPTION_SIZE_LIMIT = 16 * MIB,
    LIVE_FILE_LIMIT = 16 * MIB,
};

struct reader {
    bool is_live;
    struct utsname host;
    struct description description;
    bool (*write_changing_file)(const char *path, struct strbuf *text);
};

struct reader *reader_live(void)
{
    struct reader *reader = mem_alloc(sizeof(*reader));
    reader->is_live = true;
    (void)uname(&reader->host); /* fails only for a bad pointer */
    return reader;
}

struct reader *reader_from_json(const json_t *description, const char *name, struct error *err)
{
    struct reader *reader = mem_alloc(sizeof(*reader));
    if (description_parse(&reader->description, description, name, err))
        return reader;
    reader_free(reader);
    return NULL;
}

static struct reader *from_text(const char *text, const char *name, struct error *err)
{
    json_t *root = json_parse(text, name, err);
    struct reader *reader = root ? reader_from_json(root, name, err) : NULL;
    json_decref(root);
    return reader;
}

void reader_list_examples(struct strlist *names)
{
    embedded_list(EXAMPLE_FOLDER, names);
    vec_each(file, names)
        (*file)[strcspn(*file, ".")] = '\0';
}

static struct reader *from_example(const char *name, struct error *err)
{
    char *path = PATH_OF(EXAMPLE_FOLDER "/%s.json", name);
    text_lower(path);
    const char *text = embedded_text(path);
    if (text)
        return from_text(text, name, err);

    AUTO_FREE(strlist) names = {0};
    reader_list_examples(&names);
    char *known = strlist_join(&names, ", ");
    error_usage(err,
                "unknown machine '%.200s': give a file that `pmtop capture` wrote, or one of %s",
                name, known);
    free(known);
    return NULL;
}

struct reader *reader_load(const char *path_or_name, struct error *err)
{
    bool is_path = strchr(path_or_name, '/') || text_ends_with(path_or_name, ".json") ||
                   file_is_regular(path_or_name);
    if (!is_path)
        return from_example(path_or_name, err);
    char *text = file_read_text(path_or_name, DESCRIPTION_SIZE_LIMIT, err);
    struct reader *reader = text ? from_text(text, path_or_name, err) : NULL;
    free(text);
    return reader;
}

void reader_free(struct reader *reader)
{
    if (reader)
        description_free(&reader->description);
    free(reader);
}

bool reader_is_live(const struct reader *reader)
{
    return reader->is_live;
}

const char *reader_arch(const struct reader *reader)
{
    return reader->is_live ? reader->host.machine : reader->description.arch;
}

const char *reader_description(const struct reader *reader)
{
    return reader->description.words;
}

static char *live_text(const char *path)
{
    struct strbuf bytes = {0};
    int failure = file_read_bytes(path, LIVE_FILE_LIMIT, &bytes);
    if (failure) {
        strbuf_free(&bytes);
        errno = failure;
        return NULL;
    }
    char *text = strbuf_take(&bytes);
    (void)text_trim(text);
    return text;
}

char *reader_text(const struct reader *reader, const char *path)
{
    if (reader->is_live)
        return live_text(path);
    const struct described_file *file = strmap_get(&reader->description.files, path);
    if (file && file->text)
        return mem_strdup(file->text);
    errno = file ? EISDIR : ENOENT;
    return NULL;
}

bool reader_reread(const struct reader *reader, const char *path, int *fd, struct strbuf *text)
{
    strbuf_truncate(text, 0);
    if (!reader->is_live)
        return reader->write_changing_file && reader->write_changing_file(path, text);
    if (*fd < 0)
        *fd = open(path, O_RDONLY | O_CLOEXEC);
    /* The kernel writes the text anew for a read at 0, and serves the rest from that copy. */
    char piece[16 * 1024];
    ssize_t length = 0;
    while ((length = pread(*fd, piece, sizeof(piece), (off_t)text->length)) > 0)
        strbuf_add_bytes(text, piece, (size_t)length);
    return length == 0;
}

void reader_set_changing_files(struct reader *reader,
                               bool (*write)(const char *path, struct strbuf *text))
{
    reader->write_changing_file = write;
}

bool reader_number(const struct reader *reader, const char *path, uint64_t *value)
{
    char *text = reader_text(reader, path);
    bool ok = text && number_parse(text, value);
    free(text);
    return ok;
}

bool reader_cpus(const struct reader *reader, const char *path, struct cpuset *cpus)
{
    char *text = reader_text(reader, path);
    struct error ignored;
    bool ok = text && cpuset_parse(cpus, text, &ignored);
    if (!ok)
        *cpus = (struct cpuset){0};
    free(text);
    return ok;
}

bool reader_exists(const struct reader *reader, const char *path)
{
    return reader->is_live ? file_exists(path)
                           : strmap_get(&reader->description.files, path) != NULL;
}

int reader_list(const struct reader *reader, const char *folder, struct strlist *names)
{
    if (reader->is_live)
        return file_list(folder, names);
    const struct described_file *node = strmap_get(&reader->description.files, folder);
    if (!node || node->text)
        return node ? ENOTDIR : ENOENT;
    for (node = node->first_child; node; node = node->next_sibling)
        strlist_add(names, node->name);
    strlist_sort(names);
    return 0;
}

#ifdef HAVE_CPUID
/* Past the end of a range the CPU answers with another leaf's data, so ask for the end first. */
static bool live_cpuid(uint32_t leaf, uint32_t subleaf, struct cpuid *out)
{
    uint32_t range = leaf & 0xFFFF0000U;
    uint32_t last = (uint32_t)__get_cpuid_max(range, NULL);
    if ((last & 0xFFFF0000U) != range || leaf > last)
        return false;
    __cpuid_count(leaf, subleaf, out->eax, out->ebx, out->ecx, out->edx);
    return true;
}
#endif

bool reader_cpuid(const struct reader *reader, uint32_t leaf, uint32_t subleaf, struct cpuid *out)
{
    *out = (struct cpuid){0};
#ifdef HAVE_CPUID
    if (reader->is_live)
        return live_cpuid(leaf, subleaf, out);
#endif
    vec_each(known, &reader->description.leaves) {
        if (known->leaf == leaf && known->subleaf == subleaf) {
            *out = known->registers;
            return true;
        }
    }
    return false;
}
