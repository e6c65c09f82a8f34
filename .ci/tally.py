"""Adds up the xUnit reports in a folder. Fails if no test passed, one failed, or one that could have run was skipped.

    tally.py FOLDER [REASON...]    a test may also skip for a reason that starts with one of these

FAILED_STEP names a step that failed. It counts as one failure, unless a failed test already stands for it.
"""

import os
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

# What the hardware, the system or one back end cannot do. An absent program is no such reason.
CANNOT_RUN = ("This process cannot run", "It needs Windows", "This back end is given no", *sys.argv[2:])

reports = {path.name: list(ElementTree.parse(path).iter("test")) for path in Path(sys.argv[1]).glob("*.xml")}
tests = [test for report in reports.values() for test in report]
passed_somewhere = {(test.get("type"), test.get("method")) for test in tests if test.get("result") == "Pass"}


def may_skip(report: str, test: ElementTree.Element) -> bool:
    reason = test.findtext("reason", "")
    # The tests of spills skip in the main run, and .ci/spills runs them with the assembler.
    has_own_step = "GPURSA_PTXAS" in reason and (test.get("type"), test.get("method")) in passed_somewhere
    is_emulated = report.startswith("foreign-")
    needs_gpu = "RealGpu" in test.get("type", "")
    return has_own_step or is_emulated or needs_gpu or reason.startswith(CANNOT_RUN)


unexcused = [
    test for name, report in reports.items() for test in report
    if test.get("result") == "Skip" and not may_skip(name, test)
]
for test in unexcused:
    print(f"This machine could have run {test.get('name')}, but it skipped: {test.findtext('reason')}")

# The runner lists every skipped test after a failure, which would push its name out of the end of a log.
for test in [test for test in tests if test.get("result") == "Fail"][:10]:
    print(f"Failed: {test.get('name')}")
    for part in ("message", "stack-trace"):
        print(test.findtext(f"failure/{part}", "")[:500])

counts = Counter(test.get("result") for test in tests)
if "FAILED_STEP" in os.environ and not counts["Fail"]:
    print(f"Failed: the step '{os.environ['FAILED_STEP']}'")
    counts["Fail"] = 1
print(f"{counts['Pass']} passed, {counts['Fail']} failed, {counts['Skip']} skipped")
sys.exit(1 if unexcused or counts["Fail"] or not counts["Pass"] else 0)
