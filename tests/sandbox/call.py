"""`python -m tests.sandbox.call module.function '{"keyword": 1}'` prints its result as JSON."""

import json
import sys

import django
from django.utils.module_loading import import_string

if __name__ == "__main__":
    django.setup()
    print(json.dumps(import_string(sys.argv[1])(**json.loads(sys.argv[2]))))
