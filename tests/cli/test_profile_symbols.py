"""Where a profile's names come from, and what it says of files that give none."""

import os
import pathlib
import random
import shutil
import struct
import subprocess

from support import ROOT, host, wait_until
from support.profiles import ProfileCase, by_function, share_of_samples

SPIN = ("-e", "cpu-clock:u")
MANGLED = {
    "_ZN5store5TableIiE4growEm": "store::Table<int>::grow",
    "_ZN5store5table4grow17h0123456789abcdefE": "store::table::grow",
    "_RNvNtCs1234_5index4tree5split": "index::tree::split",
    "i": "i",
}


class SymbolCase(ProfileCase):
    def copy_of_hot(self, name="prog"):
        return pathlib.Path(shutil.copy(self.hot()[0], self.tmp / name))

    def start_held(self, command, **options):
        """It is loaded, and runs once a line is written to it."""
        process = self.start(command, stdin=subprocess.PIPE, env={"HOT_WAIT": 1}, **options)
        self.assertEqual(process.stdout.readline(), "ready\n")
        return process

    def profile_held(self, process, **options):
        pmtop = self.start_pmtop("profile", "--format", "jsonl", *SPIN, "-p", process.pid,
                                 **options)
        wait_until(lambda: pmtop.poll() is not None
                   or len(os.listdir(f"/proc/{pmtop.pid}/task")) >= 3)
        process.stdin.write("\n")
        process.stdin.flush()
        rows, said = pmtop.communicate(timeout=60)
        self.assertEqual(pmtop.returncode, 0, said)
        return by_function(rows), said


class Programs(SymbolCase):
    def setUp(self):
        super().setUp()
        self.require_program("objcopy")

    def test_a_stripped_program_has_addresses_by_function_and_advice(self):
        program = self.copy_of_hot()
        symbols = self.command(["nm", program]).stdout.splitlines()
        address = next(int(line.split()[0], 16) for line in symbols if line.endswith(" spin_here"))
        self.command(["strip", program])
        rows, said = self.profile(*SPIN, "--", program, "spin", 50)
        self.assertGreater(share_of_samples(rows, f"prog+{address:#x}"), 0.8)
        self.assertIn("is stripped", said)

    def test_a_separate_debug_file_gives_names_and_lines(self):
        for removed in ([], ["--remove-section=.note.gnu.build-id"]):
            with self.subTest(removed):
                program = self.copy_of_hot()
                (self.tmp / ".debug").mkdir(exist_ok=True)
                self.command(["objcopy", "--only-keep-debug", program, ".debug/prog.debug"])
                self.command(["objcopy", "--strip-all", *removed,
                              "--add-gnu-debuglink=.debug/prog.debug", program])
                self.assertRegex(self.pmtop("profile", *SPIN, "--", program, "spin", 50).stdout,
                                 r"(?s)spin_here.*hot\.c:\d+")

    def test_another_programs_debug_file_and_a_fifo_give_no_names(self):
        program = self.copy_of_hot()
        shutil.copy(self.workload("spin")[0], self.tmp / "prog.debug")
        self.command(["objcopy", "--strip-all", "--add-gnu-debuglink=prog.debug", program])
        (self.tmp / ".debug").mkdir()
        os.mkfifo(self.tmp / ".debug" / "prog.debug")
        rows, _ = self.profile(*SPIN, "--", program, "spin", 50)
        self.assertRegex(next(iter(rows)), r"^prog\+0x")

    def test_names_are_demangled(self):
        program = self.copy_of_hot()
        own = ["spin_here", "run_spin", "compare_and_work", "main"]
        self.command(["objcopy", *(f"--redefine-sym={old}={new}" for old, new in zip(own, MANGLED)),
                      program])
        rows, _ = self.profile(*SPIN, "--", program, "spin", 40)
        self.assertLessEqual(set(MANGLED.values()), set(rows))

    def test_a_name_that_would_take_years_to_demangle_stays_as_it_is(self):
        if b"__tsan_init" in pathlib.Path(self.program()).read_bytes():
            self.skipTest("TSan holds a signal back until the next call of the C library")
        doubling = "".join(f"S{digit}_E" for digit in [*"123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ",
                                                       *range(10, 20)])
        for name in ("_RNvC1a1bINvC1a1bFGzzzzzzzzzz_EuE",
                     f"_Z1fIDp1PI{'S0_I' * 45}iiE{doubling}Evv"):
            with self.subTest(name[:2]):
                program = self.copy_of_hot()
                self.command(["objcopy", f"--redefine-sym=spin_here={name}",
                              "--redefine-sym=main=_ZN3app4mainEv", program])
                rows, _ = self.profile(*SPIN, "--", program, "spin", 40)
                self.assertLessEqual({name, "app::main"}, set(rows))

    def test_the_table_reads_much_dwarf_and_says_when_there_is_none(self):
        program = self.copy_of_hot()
        self.write("ballast", bytes(4 << 20))
        self.command(["objcopy", "--add-section=.debug_macinfo=ballast", program])
        self.assertRegex(self.pmtop("profile", *SPIN, "--", program, "spin", 50).stdout,
                         r"lines .* hot\.c:\d+")
        self.command(["objcopy", "--strip-debug", program])
        self.assertIn("build with -g",
                      self.pmtop("profile", *SPIN, "--", program, "spin", 50).stdout)

    def test_a_hostile_name_stays_text(self):
        program = self.copy_of_hot()
        self.command(["objcopy", '--redefine-sym=spin_here=+x,"y";\x1b[2J\nz', program])
        for form, wanted in (("table", '+x,"y";?[2J z'), ("csv", '"\'+x,""y"";?[2J z",prog'),
                             ("folded", ';+x,"y":?[2J z ')):
            with self.subTest(form):
                self.assertIn(wanted, self.pmtop("profile", *SPIN, "--format", form, "--", program,
                                                 "spin", 30).stdout)

    def test_no_socket_is_opened_and_no_debuginfod_client_loaded(self):
        self.require_program("strace")
        program = self.copy_of_hot()
        self.command(["strip", program])
        self.command(["strace", "-f", "-o", "calls", "-e", "trace=socket,connect,openat",
                      self.program(), "profile", *SPIN, "--", program, "spin", 30],
                     env={"ASAN_OPTIONS": "detect_leaks=0"})
        calls = (self.tmp / "calls").read_text()
        self.assertIn("libdw.so", calls)
        self.assertNotRegex(calls, r"debuginfod|\bsocket\(|connect\(")


class Whereabouts(SymbolCase):
    def test_a_deleted_and_replaced_program_keeps_its_names(self):
        for unprivileged in (False, True):
            with self.subTest(unprivileged=unprivileged):
                self.require_counting("user", unprivileged)
                program = self.copy_of_hot(f"prog{unprivileged}")
                process = self.start_held([program, "spin", 400], unprivileged=unprivileged)
                program.unlink()
                shutil.copy(self.workload("spin")[0], program)
                rows, _ = self.profile_held(process, unprivileged=unprivileged)
                self.assertEqual(rows["spin_here"]["module"], program.name)

    def test_a_program_in_another_mount_namespace(self):
        if subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode:
            self.skipTest("no mount namespace can be made here")
        (self.tmp / "box").mkdir()
        shutil.copy(self.workload("spin")[0], self.tmp / "box" / "prog")
        process = self.start_held(["unshare", "-m", "sh", "-c", "mount -t tmpfs none box && "
                                   f"cp {self.hot()[0]} box/prog && exec box/prog spin 400"])
        self.assertIn("spin_here", self.profile_held(process)[0])


class Damage(SymbolCase):
    """A program runs by its segments, so its sections can be anything."""

    def damaged(self, change):
        program = self.copy_of_hot()
        data = bytearray(program.read_bytes())
        if data[4:6] != b"\2\1":
            self.skipTest("the damage is written for 64-bit little-endian files")
        table, count = struct.unpack_from("<Q", data, 0x28)[0], data[0x3C]
        change(data, [table + 64 * i for i in range(count)])
        program.write_bytes(data)
        return program

    def test_a_huge_table_gives_addresses_and_a_reason(self):
        def enlarge(data, sections):
            table = next(at for at in sections if data[at + 4] == 2)
            struct.pack_into("<Q", data, table + 32, 24 << 30)

        program = self.damaged(enlarge)
        os.truncate(program, 32 << 30)
        rows, said = self.profile(*SPIN, "--", program, "spin", 30)
        self.assertRegex(next(iter(rows)), r"^prog\+0x")
        self.assertIn("is too large to read", said)

    def test_what_follows_the_index_of_functions_is_not_taken_for_more(self):
        def enlarge(data, sections):
            names = struct.unpack_from("<Q", data, sections[data[0x3E]] + 24)[0]
            for at in sections:
                if data.startswith(b".eh_frame_hdr", names + struct.unpack_from("<I", data, at)[0]):
                    struct.pack_into("<Q", data, at + 32, 8 << 20)
                elif data[at + 4] == 2:
                    data[at + 4] = 1
            # Entries that would cut the code into pieces of one byte.
            data += b"".join(struct.pack("<i", -distance) * 2 for distance in range(1 << 14))

        program = self.damaged(enlarge)
        os.truncate(program, 9 << 20)
        symbols = self.command(["nm", self.hot()[0]]).stdout.splitlines()
        address = next(int(line.split()[0], 16) for line in symbols if line.endswith(" spin_here"))
        rows, _ = self.profile(*SPIN, "--", program, "spin", 30)
        self.assertGreater(share_of_samples(rows, f"prog+{address:#x}"), 0.7)

    def test_a_damaged_header_gives_addresses_and_a_reason(self):
        program = self.damaged(lambda data, _: struct.pack_into("<H", data, 0x3C, 0))
        rows, said = self.profile(*SPIN, "--", program, "spin", 30)
        self.assertRegex(next(iter(rows)), r"^prog\+0x")
        self.assertIn("is damaged", said)

    def test_random_damage_to_symbols_and_dwarf_is_survived(self):
        for seed in range(8):
            def scramble(data, sections):
                dice = random.Random(seed)
                loaded = max(sum(struct.unpack_from("<QQ", data, at + 24)) for at in sections
                             if data[at + 8] & 2 and data[at + 4] != 8)
                for _ in range(5 << seed):
                    data[dice.randrange(loaded, len(data))] = dice.randrange(256)

            with self.subTest(seed=seed):
                text = self.pmtop("profile", "-e", "faults", "--", self.damaged(scramble),
                                  "faults", 1).stdout
                self.assertRegex(text, r"\d+  .* prog\n")


class Jit(SymbolCase):
    def held_jit(self):
        process = self.start_held(self.hot("jit", 300))
        path = pathlib.Path(f"/tmp/perf-{process.pid}.map")
        self.addCleanup(path.unlink, missing_ok=True)
        return process, path

    def test_the_latest_line_of_the_map_names_the_code(self):
        rows, _ = self.profile_held(self.held_jit()[0])
        self.assertGreater(share_of_samples(rows, "JS:*hot loop; app.js:3"), 0.7)

    def test_a_map_that_cannot_be_trusted_gives_a_reason(self):
        def huge(path):
            path.touch()
            os.truncate(path, 1 << 40)

        def foreign(path):
            if os.geteuid() != 0:
                self.skipTest("only root can give a file away")
            path.write_text("0 ffffffff all\n")
            os.chown(path, host.NOBODY, host.NOBODY)

        def damaged(path):
            path.write_bytes((ROOT / "screenshots" / "live.png").read_bytes())

        for make, reason in ((os.mkfifo, "no regular file"), (huge, "larger than 64 MB"),
                             (foreign, "another user"), (damaged, "does not name")):
            with self.subTest(reason):
                process, path = self.held_jit()
                make(path)
                rows, said = self.profile_held(process)
                self.assertEqual(next(iter(rows)), f"[jit {process.pid}]")
                self.assertIn(reason, said)
