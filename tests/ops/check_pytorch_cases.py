"""Run the pytorch-converted and pytorch-operator cases, which the pinned onnx no longer ships.

Usage: build-aux/oracle-python tests/ops/check_pytorch_cases.py FOLDER
FOLDER is onnx/backend/test/data of an older release, such as 1.21.
"""

import collections
import sys
from pathlib import Path

from backend_suite import Case
from ops_testing import Refused, Server
from test_backend_suite import check

server, totals, passes = Server(), collections.Counter(), collections.Counter()
for path in sorted(Path(sys.argv[1]).glob("pytorch-*/*/model.onnx")):
    case = Case(path.parent.name, path.parent.parent.name, path.parent, 1e-3, 1e-7)
    totals[case.kind] += 1
    try:
        check(case, lambda case, data, infos: server.run_files(case.path, data, infos))
        passes[case.kind] += 1
    except (AssertionError, Refused) as error:
        print(f"{case.name}: {' '.join(str(error).split())[:200]}")
server.close()
for kind, total in totals.items():
    print(f"{kind}: {passes[kind]} of {total} pass")
sys.exit(0 if totals and passes == totals else 1)
