"""Adds up the xUnit reports in a folder. Fails if no test passed, one failed, or one that needs no GPU was skipped."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

tests = [test for report in Path(sys.argv[1]).glob("*.xml") for test in ElementTree.parse(report).iter("test")]
counts = Counter(test.get("result") for test in tests)
stray = [test for test in tests if test.get("result") == "Skip" and "RealGpu" not in test.get("type")]
for test in stray:
    print(f"Only RealGpu classes may skip, but {test.get('name')} did: {test.findtext('reason')}")
# The runner lists every skipped test after a failure, which would push its name out of the end of a log.
for test in [test for test in tests if test.get("result") == "Fail"][:10]:
    print(f"Failed: {test.get('name')}")
    for part in ("message", "stack-trace"):
        print(test.findtext(f"failure/{part}", "")[:500])
print(f"{counts['Pass']} passed, {counts['Fail']} failed, {counts['Skip']} skipped")
sys.exit(1 if stray or counts["Fail"] or not counts["Pass"] else 0)
