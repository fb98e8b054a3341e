"""check_schema.py SCHEMA TRACE...: checks each line of each trace."""

import json
import sys

import jsonschema

with open(sys.argv[1], encoding="utf-8") as file:
    schema = json.load(file)
jsonschema.Draft202012Validator.check_schema(schema)
validator = jsonschema.Draft202012Validator(schema)
for path in sys.argv[2:]:
    with open(path, encoding="utf-8") as file:
        for number, line in enumerate(file, 1):
            if not validator.is_valid(json.loads(line)):
                sys.exit(f"{path}:{number}: the line does not fit the schema")
