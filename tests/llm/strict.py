"""The rules of OpenAI's strict mode, from "Supported schemas" in its Structured Outputs guide.

The rule on first keys is not in the guide. It is reported in openai/openai-python#2193.
"""

TYPES = {"string", "number", "boolean", "integer", "object", "array", "null"}
# Only those that fine-tuned models take too, so no pattern, format, minimum or maxItems.
KEYWORDS = {"type", "properties", "required", "additionalProperties", "items", "enum", "anyOf"}
KEYWORDS |= {"description", "const", "$defs", "$ref"}


def problems(schema):
    if schema.get("type") != "object" or "anyOf" in schema:
        yield "the root must be an object, and no anyOf"
    parts = list(_parts(schema, 0))
    for part, _ in parts:
        yield from _problems_of(part)
    names = [name for part, _ in parts for name in part.get("properties", ())]
    values = [str(value) for part, _ in parts for value in part.get("enum", ())]
    limits = {
        "levels": (max(depth for _, depth in parts), 10),
        "properties": (len(names), 5000),
        "enum values": (len(values), 1000),
        "characters": (len("".join(names + values)), 120_000),
    }
    yield from (f"more than {most} {what}" for what, (n, most) in limits.items() if n > most)


def _parts(schema, depth):
    depth += schema.get("type") == "object"
    yield schema, depth
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ())]
    for part in [*inner, *schema.get("$defs", {}).values(), *filter(None, [schema.get("items")])]:
        yield from _parts(part, depth)


def _problems_of(part):
    yield from (f"{keyword} is not supported" for keyword in part.keys() - KEYWORDS)
    if not (part.keys() & {"anyOf", "$ref"}) and part.get("type") not in TYPES:
        yield "a schema needs a supported type"
    if part.get("type") == "array" and "items" not in part:
        yield "an array needs items"
    if part.get("type") == "object":
        if part.get("additionalProperties") is not False:
            yield "additionalProperties must be false"
        if set(part.get("required", ())) != set(part.get("properties", ())):
            yield "every property must be required"
    if part.get("enum") == []:
        yield "an enum is empty"
    if len(values := part.get("enum", ())) > 250 and len("".join(map(str, values))) > 15_000:
        yield "an enum of over 250 values has over 15,000 characters"
    first = [
        next(iter(each["properties"])) for each in part.get("anyOf", ()) if "properties" in each
    ]
    if len(set(first)) < len(first):
        yield "the objects of an anyOf must not share their first key"
