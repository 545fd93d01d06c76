"""Exit with a failure unless every claim in a report holds, and rules out its rival.

`blocknorm report` is content with an inconclusive claim, but our own full run is not.
"""

import json
import sys
from pathlib import Path

claims = json.loads(Path(sys.argv[1], "claims.json").read_text())
others = [
    claim
    for claim in claims
    if claim["verdict"] != "holds" or not claim["rival_ruled_out"]
]
for claim in others:
    print(f"{claim['id']}: {claim['verdict']}; rival out: {claim['rival_ruled_out']}")
print(f"{len(claims) - len(others)} of {len(claims)} claims hold against their rivals")
sys.exit(1 if others or not claims else 0)
