"""The Catalog's questions, its groups of metrics, and details that lead on."""

import re

from support.screens import ScreenCase, in_order


class Browsing(ScreenCase):
    def test_space_watches_a_questions_answers_together(self):
        terminal = self.faked("-e", "cs", machine="skylake")
        terminal.keys("2")
        terminal.wait_for(in_order("▾ Questions  12", "[ ] Are branches mispredicted?"))
        terminal.click(*terminal.locate("Are branches mispredicted?"))
        terminal.wait_for(in_order("╭ Are branches mispredicted? ", "Each wrong guess"))
        terminal.keys("Space", "Enter")
        terminal.wait_for(in_order("[x] Are branches", "[x] branch_mpki", "[x] branch_miss_rate"))
        terminal.keys("Space")
        self.assertNotIn("[x]", terminal.wait_for(in_order("[ ] Are branches", "[ ] branch_mpki")))

    def test_a_question_says_why_an_answer_is_missing(self):
        terminal = self.faked("-e", "cs", machine="zen5", size=(120, 50))
        terminal.keys("2")
        terminal.wait_for("Is the CPU throttled")
        terminal.click(*terminal.locate("Is the CPU throttled"))
        terminal.wait_for(re.compile(r"core_sleep_share +Cannot count: .*Intel CPUs only"))

    def test_metrics_are_folded_by_group(self):
        terminal = self.faked("-e", "cs", machine="skylake")
        terminal.keys("2", "f", "f")
        self.assertNotIn("mpki", terminal.wait_for(in_order("▾ Metrics", "▸ Branch", "▸ Cache")))
        terminal.click(*terminal.locate("▸ Cache"))
        terminal.wait_for(in_order("▾ Cache", "l1d_mpki", "l2_mpki", "▸ "))

    def test_details_lead_from_a_metric_to_its_input_and_that_events_metrics(self):
        terminal = self.faked("-e", "cs", machine="skylake", size=(100, 40))
        self.answer(terminal, "/", "major_fault_share")
        terminal.keys("Enter")
        terminal.wait_for(re.compile(r"Inputs +\[ \] major-faults.*\n +\[ \] page-faults"))
        terminal.keys("Down", "Down", "Enter")
        terminal.wait_for(in_order("╭ page-faults ", "Esc to major_fault_share", "Used by",
                                   "faults_per_switch", "See also", "minor-faults"))
        terminal.keys("Space", "Escape")
        terminal.wait_for(in_order("╭ major_fault_share ", "[x] page-faults"))
        terminal.keys("Escape")
        terminal.wait_for("/ major_fault_share")

    def test_an_events_family(self):
        terminal = self.faked("-e", "cs", machine="skylake", size=(100, 40))
        self.answer(terminal, "/", "MEM_LOAD_RETIRED.L2_MISS")
        terminal.keys("Enter")
        terminal.wait_for(in_order("Used by", "l2_mpki", "Family", "MEM_LOAD_RETIRED.L2_HIT"))

    def test_what_the_search_changed_is_said(self):
        terminal = self.faked("-e", "cs")
        terminal.type("/contxt switches qqqq")
        terminal.wait_for(in_order("left out 'qqqq'; read 'contxt' as 'context'",
                                   "›[x] context-switches"))
