"""Here because these tests also run on the newest Python, whose C code for JSON may differ."""

import subprocess
import sys

PROGRAM = """
import sys
from hutch_ls import quick_json

print(quick_json.dumps(quick_json.loads(' {"a": [1, 2.5, null, "\\\\u00e9"]} ')), "json" in sys.modules)
try:
    quick_json.loads('{"a" 1}')
except ValueError as error:
    print(error)
"""


def test_json_is_imported_only_to_word_an_error():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == [
        '{"a":[1,2.5,null,"\\u00e9"]} False',
        "Expecting ':' delimiter: line 1 column 6 (char 5)",
    ]
