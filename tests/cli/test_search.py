"""Plain words in a search, the groups of metrics, and a tracepoint's fields."""

import json
import re

from support import TestCase, real_machines, tables

TRACEFS = "/sys/kernel/tracing"


def event(name, brief="", **keys):
    return {"EventName": name, "EventCode": "1", "BriefDescription": brief, **keys}


class Searching(TestCase):
    def search(self, query, *events, machine="skylake"):
        """The names found, and what was said about the query."""
        table = ["--catalog", self.write("table.json", json.dumps(events))] if events else []
        result = self.pmtop("list", "--json", "--machine", machine, *table, *query.split())
        said = re.sub(r"pmtop: warning: .*which CPU it is for.*\n", "", result.stderr)
        return [entry["name"] for entry in json.loads(result.stdout)], said

    def names(self, *arguments, **options):
        return self.search(*arguments, **options)[0]

    def real(self, name, files=None):
        description = real_machines.describe(name)
        description["files"].update(files or {})
        return self.write("machine.json", json.dumps(description))


class Words(Searching):
    def test_a_word_that_matches_nothing_is_left_out_and_named(self):
        self.assertEqual(self.search("zebra qqqq", event("ZEBRA")),
                         (["ZEBRA"], "pmtop: left out 'qqqq'\n"))

    def test_of_words_that_never_meet_the_one_in_a_name_is_kept(self):
        names, said = self.search("okapi zebra", event("ZEBRA"), event("A", "An okapi"))
        self.assertEqual((names, said), (["ZEBRA"], "pmtop: left out 'okapi'\n"))

    def test_a_second_word_narrows_and_fillers_do_not(self):
        events = event("ZEBRA"), event("ZEBRA.OKAPI"), event("OKAPI")
        self.assertEqual(self.search("how many zebra are in the okapi?", *events),
                         (["ZEBRA.OKAPI"], ""))

    def test_a_typo_is_mended_and_named_but_no_digit_is(self):
        for typed in ("giaffe", "griaffe", "giraffle", "jiraffe"):
            self.assertEqual(self.search(typed, event("GIRAFFE")),
                             (["GIRAFFE"], f"pmtop: read '{typed}' as 'giraffe'\n"))
        self.assertEqual(self.names("zebra7", event("ZEBRA8")), [])

    def test_another_first_letter_makes_another_word(self):
        self.assertEqual(self.search("zebra cold", event("ZEBRA"), event("ZEBRA.HOLD"))[1],
                         "pmtop: left out 'cold'\n")

    def test_other_forms_of_a_word(self):
        for query, name in (("grazing", "GRAZE"), ("trot", "TROTTED"), ("ponies", "PONY"),
                            ("hibernation", "HIBERNATES"), ("zebraherd", "ZEBRA.HERD")):
            self.assertEqual(self.search(query, event(name)), ([name], ""))

    def test_words_that_differ_in_a_double_l_are_not_forms_of_one(self):
        self.assertEqual(self.names("zebra mile", event("ZEBRA.MILL"), event("ZEBRA.MILES")),
                         ["ZEBRA.MILES"])

    def test_british_spellings(self):
        for query in ("fossilise", "fossilising", "fossilisation"):
            self.assertEqual(self.search(query, event("FOSSILIZED")), (["FOSSILIZED"], ""))

    def test_long_descriptions_are_searched_to_their_end_and_rank_last(self):
        events = (event("A", "Long", PublicDescription="word " * 500 + "zebra"),
                  event("BB", "A zebra"), event("CCC.ZEBRA"))
        self.assertEqual(self.names("zebra", *events), ["CCC.ZEBRA", "BB", "A"])

    def test_a_rare_word_weighs_more(self):
        herd = [event(f"FILL{number}", "A zebra") for number in range(200)]
        events = event("ZEBRA.A", "An okapi"), event("OKAPI.LONGER", "A zebra"), *herd
        self.assertEqual(self.names("zebra okapi", *events), ["OKAPI.LONGER", "ZEBRA.A"])

    def test_entries_far_apart_in_a_large_catalog(self):
        events = event("A.ZEBRA"), *(event(f"M{n}") for n in range(17000)), event("Z.ZEBRA")
        self.assertEqual(self.names("zebra", *events), ["A.ZEBRA", "Z.ZEBRA"])


class Ranking(Searching):
    def test_the_metric_and_the_general_event_lead(self):
        self.assertEqual(self.names("l2 miss", machine=self.real("zen4"))[:2],
                         ["l2_mpki", "l2_cache_req_stat.ic_dc_miss_in_l2"])

    def test_a_further_word_outranks_the_subject(self):
        self.assertEqual(self.names("l2 code miss", machine=self.real("sapphirerapids"))[0],
                         "L2_RQSTS.CODE_RD_MISS")

    def test_the_order_of_words_tells_a_ratio_from_its_inverse(self):
        self.assertEqual(self.names("instructions per cycle")[0], "ipc")
        self.assertEqual(self.names("cycles per instruction")[0], "cpi")

    def test_a_hit_does_not_lead_a_search_for_misses(self):
        events = event("ZEBRA_MISS.HIT"), event("ZEBRA_HIT_OR_NOT.ALL_MISS")
        self.assertEqual(self.names("zebra miss", *events)[0], "ZEBRA_HIT_OR_NOT.ALL_MISS")
        self.assertEqual(self.names("zebra hit", *events)[0], "ZEBRA_MISS.HIT")

    def test_what_can_count_comes_first(self):
        events = event("ZEBRA.A", Unit="L3PMC"), event("ZEBRA.WITH_A_LONG_NAME")
        self.assertEqual(self.names("zebra", *events), ["ZEBRA.WITH_A_LONG_NAME", "ZEBRA.A"])

    def test_a_subject_beats_a_word_that_a_name_has_by_chance(self):
        self.assertEqual(self.search("zebra swapping", event("ZEBRA"))[0][0], "major-faults")

    def test_most_of_a_subjects_words_are_enough(self):
        machine = self.real("zen4")
        self.assertEqual(self.names("imbalance of memory channels", machine=machine)[0],
                         self.names("memory bandwidth", machine=machine)[0])

    def test_a_doubtful_match_is_followed_by_the_answers_to_a_part(self):
        names = self.names("zebra branches", event("ZEBRA", "It branches"))
        self.assertEqual(names[:2], ["ZEBRA", "branches"])
        self.assertEqual(self.names("zebra branches", event("ZEBRA.BRANCHES")), ["ZEBRA.BRANCHES"])

    def test_the_best_match_of_a_word_left_out_comes_third(self):
        names, said = self.search("swapping zebra", event("ZEBRA"))
        self.assertEqual((names[0], names[2], said),
                         ("major-faults", "ZEBRA", "pmtop: left out 'zebra'\n"))

    def test_answers_do_not_bury_the_entry_that_is_called_what_was_typed(self):
        self.assertEqual(self.names("cache locality", event("CACHE.LOCALITY"))[3], "CACHE.LOCALITY")

    def test_of_two_words_that_never_meet_the_first_is_the_topic(self):
        self.assertEqual(self.names("zebra okapi", event("ZEBRA"), event("OKAPI"))[0], "ZEBRA")
        self.assertEqual(self.names("okapi zebra", event("ZEBRA"), event("OKAPI"))[0], "OKAPI")

    def test_a_subject_with_no_answer_here_gives_way_to_a_wider_one(self):
        self.assertEqual(self.search("far branches", machine=self.real("neoverse-v2"))[0][0],
                         "branches")

    def test_no_subject_is_guessed_from_words_that_others_explain(self):
        self.assertNotIn("MEM_INST_RETIRED.LOCK_LOADS", self.names("memory reads and writes")[:5])

    def test_a_subject_is_answered_on_each_cpu_even_while_it_is_typed(self):
        for machine, name in (("sapphirerapids", "MEM_INST_RETIRED.LOCK_LOADS"),
                              ("neoverse-v2", "STREX_FAIL_SPEC")):
            for query in ("atomics", "interlock"):
                self.assertEqual(self.names(query, machine=self.real(machine))[0], name)


class Vocabulary(TestCase):
    def test_the_data_keeps_to_its_format(self):
        words = json.loads((tables.EVENTS / "search/words.json").read_text())
        synonyms = [text for row in words["Synonyms"] for text in row.split(", ")]
        fillers = set(words["Fillers"].split())
        self.assertEqual(len(synonyms), len(set(synonyms)))
        self.assertLessEqual(max(len(text.split()) for text in synonyms), 4)
        self.assertLessEqual(len(words["Qualifiers"].split()), 14)
        for path in (tables.EVENTS / "search/subjects").iterdir():
            for row in json.loads(path.read_text()):
                self.assertLessEqual(set(row), {"Ask", "With", "Answers", "Words"})
                self.assertTrue(row["Answers"])
                self.assertRegex(row["Ask"], r"^[a-z0-9]+(( |/|, )[a-z0-9]+)*$")
                self.assertFalse(set(re.findall(r"\w+", row["Ask"])) & fillers)


class Groups(Searching):
    def groups(self, *arguments):
        table = self.write("table.json", json.dumps([
            {"MetricName": name, "MetricExpr": formula, "MetricGroup": groups}
            for name, formula, groups in (("zebra", "cycles", "Herd; Stripes"), ("lone", "cs", ""),
                                          ("okapi", "NO.SUCH", "herd"), ("ipc", "cs", "Herd"))]))
        return self.pmtop("list", "--groups", "--machine", "alderlake", "--catalog", table,
                          *arguments).stdout

    def test_each_group_comes_once_with_the_members_that_it_stands_for(self):
        found = {group["name"].lower(): group["metrics"]
                 for group in json.loads(self.groups("--json"))}
        self.assertEqual(list(found), sorted(found))
        self.assertEqual((found["herd"], found["stripes"]), (["ipc", "okapi", "zebra"], ["zebra"]))
        self.assertIn("l2_mpki", found["cache"])

    def test_words_and_filters(self):
        self.assertRegex(self.groups("--available", "HER"), r"\AHerd +ipc, zebra\n\Z")
        self.assertEqual(json.loads(self.groups("--json", "qqqq")), [])


class Fields(Searching):
    def test_a_tracepoints_own_fields_are_described(self):
        machine = self.real("zen4", {
            f"{TRACEFS}/available_events": "sched:sched_switch\n",
            f"{TRACEFS}/events/sched/sched_switch/id": "7\n",
            f"{TRACEFS}/events/sched/sched_switch/format":
                "name: sched_switch\nID: 7\nformat:\n"
                "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
                "\tfield:char comm[16];\toffset:8;\tsize:16;\tsigned:0;\n"
                "\tfield:__data_loc char[] path;\toffset:24;\tsize:4;\tsigned:0;\n\n"
                'print fmt: "field:%s", REC->comm\n'})
        for name in ("sched:sched_switch", "sched:sched_switch:k"):
            [entry] = self.pmtop_json("describe", "--machine", machine, name)
            self.assertEqual(entry["details"]["Fields"], "char comm[16], char[] path")

    def test_on_this_kernel(self):
        self.assertRegex(self.pmtop("describe", "sched:sched_switch", tracefs=True).stdout,
                         r"Fields .*prev_comm.*pid_t prev_pid")
