/* elfutils' libdw, with the libelf and zlib that it needs. They are loaded on first use: linked,
 * they would add half a millisecond and 0.8 MB to every run of pmtop. */
#ifndef PMTOP_PROFILE_SYMBOLS_LIBDW_H
#define PMTOP_PROFILE_SYMBOLS_LIBDW_H

#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <zlib.h>

#include "base/error.h"
#include "base/library.h"

/* None of these asks a debuginfod server, as libdw's dwfl_ functions may. */
/* clang-format off */
#define LIBDW_FUNCTIONS(X)                                                                        \
    X(elf_version) X(elf_begin) X(elf_end) X(elf_nextscn) X(elf_getdata) X(elf_strptr)            \
    X(elf_rawfile)                                                                                \
    X(elf_getshdrstrndx) X(gelf_getehdr) X(gelf_getshdr) X(gelf_getphdr) X(gelf_getsym)           \
    X(gelf_getchdr) X(dwelf_elf_gnu_build_id) X(dwelf_elf_gnu_debuglink)                          \
    X(dwelf_dwarf_gnu_debugaltlink) X(dwarf_getcfi) X(dwarf_getcfi_elf)                           \
    X(dwarf_cfi_end) X(dwarf_cfi_addrframe)                                                       \
    X(dwarf_frame_info) X(dwarf_frame_cfa) X(dwarf_frame_register) X(dwarf_begin_elf)             \
    X(dwarf_end) X(dwarf_setalt) X(dwarf_get_units) X(dwarf_haspc) X(dwarf_getsrc_die)            \
    X(dwarf_linesrc) X(dwarf_lineno) X(dwarf_attr) X(dwarf_formstring) X(crc32) X(deflateInit2_)  \
    X(deflateBound) X(deflate) X(deflateEnd)
/* clang-format on */

struct libdw {
    LIBDW_FUNCTIONS(LIBRARY_MEMBER)
};

/* Everything else in this folder needs libdw_load() to have succeeded. */
extern struct libdw libdw;

/* For the main thread. */
bool libdw_load(struct error *err);

#endif
