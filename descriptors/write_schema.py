"""Writes .proto source from the names, numbers and types in descriptor sets. See scripts/write-bundled-schema."""

import collections
import json
import pathlib
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

Node = dict[str, Any]  # A node is any part of a descriptor, as JSON.


def scope_of(name: str) -> str:
    return name.rpartition(".")[0]


def fields_below(message: Node) -> Iterator[Node]:
    yield from message.get("field", [])
    for nested in message.get("nestedType", []):
        yield from fields_below(nested)


def block(head: str, lines: list[str]) -> list[str]:
    return [f"{head} {{", *(f"  {line}" for line in lines), "}"] if lines else [f"{head} {{}}"]


class Schema:
    def __init__(self, files: list[Node]) -> None:
        self.types: dict[str, tuple[Node, Node]] = {}  # This maps each top-level type's full name to its node and its file.
        for file in files:
            for node in file.get("messageType", []) + file.get("enumType", []):
                self.types[f".{file['package']}.{node['name']}"] = (node, file)

    def top_level(self, name: str) -> str:
        return name if name in self.types else self.top_level(scope_of(name))

    def needs(self, name: str) -> set[str]:
        """Returns the top-level types that the fields of this type, and of its nested types, refer to."""
        return {self.top_level(field["typeName"]) for field in fields_below(self.types[name][0]) if "typeName" in field}

    def reach(self, roots: list[str]) -> list[str]:
        """Returns the roots and every type that they need, directly or not."""
        reached, pending = set(), set(roots)
        while pending:
            name = pending.pop()
            reached.add(name)
            pending |= self.needs(name) - reached
        return sorted(reached)

    def file_name(self, name: str, folder: str) -> str:
        file = self.types[name][1]
        return str(file["name"]) if file["package"] == "google.protobuf" else f"{folder}/{file['package']}.proto"


class Printer:
    def __init__(self, is_proto3: bool) -> None:
        self.is_proto3 = is_proto3

    def type_of(self, field: Node, scope: str) -> str:
        """Names the field's type: relative to the field's message if the type is nested there, and otherwise in full."""
        name = str(field.get("typeName", field["type"].removeprefix("TYPE_").lower()))
        return name.removeprefix(f"{scope}.") if name.startswith(f"{scope}.") else name.removeprefix(".")

    def field(self, field: Node, scope: str, entries: dict[str, Node]) -> str:
        """`entries` holds the map entry types of the field's message, by full name."""
        if field["type"] == "TYPE_GROUP":
            sys.exit(f"{scope[1:]}.{field['name']} is a group, which this script cannot write")
        label, kind = field["label"].removeprefix("LABEL_").lower() + " ", self.type_of(field, scope)
        if field.get("typeName") in entries:
            key, value = (self.type_of(each, scope) for each in entries[field["typeName"]]["field"])
            label, kind = "", f"map<{key}, {value}>"
        elif not field.get("proto3Optional") and ("oneofIndex" in field or (self.is_proto3 and label == "optional ")):
            label = ""
        options = []
        if "defaultValue" in field:
            options.append("default = " + (json.dumps(field["defaultValue"]) if kind == "string" else field["defaultValue"]))
        if "packed" in field.get("options", {}):
            options.append(f"packed = {json.dumps(field['options']['packed'])}")
        return f"{label}{kind} {field['name']} = {field['number']}" + (f" [{', '.join(options)}];" if options else ";")

    def enum(self, enum: Node) -> list[str]:
        aliases = ["option allow_alias = true;"] if enum.get("options", {}).get("allowAlias") else []
        return block(f"enum {enum['name']}", aliases + [f"{value['name']} = {value['number']};" for value in enum["value"]])

    def message(self, message: Node, outer: str) -> list[str]:
        scope = f"{outer}.{message['name']}"
        lines = [line for enum in message.get("enumType", []) for line in self.enum(enum)]
        entries = {}
        for nested in message.get("nestedType", []):
            if nested.get("options", {}).get("mapEntry"):
                entries[f"{scope}.{nested['name']}"] = nested
            else:
                lines += self.message(nested, scope)
        oneofs: dict[int, list[Any]] = collections.defaultdict(list)
        for field in sorted(message.get("field", []), key=lambda field: field["number"]):
            is_member = "oneofIndex" in field and not field.get("proto3Optional")
            (oneofs[field["oneofIndex"]] if is_member else lines).append(self.field(field, scope, entries))
        for index, members in oneofs.items():
            lines += block(f"oneof {message['oneofDecl'][index]['name']}", members)
        lines += [f"extensions {each['start']} to {each['end'] - 1};" for each in message.get("extensionRange", [])]
        lines += [f'reserved "{name}";' for name in message.get("reservedName", [])]
        return block(f"message {message['name']}", lines)


def main(anymsg: str, folder: str, sets: str, *roots: str) -> None:
    convert = (anymsg, "convert", "-t", "google.protobuf.FileDescriptorSet", "--to", "json", "--discard-unknown")
    schema = Schema([file for each in sets.split(",") for file in json.loads(subprocess.check_output([*convert, each]))["file"]])
    by_file = collections.defaultdict(list)
    for name in schema.reach([f".{root}" for root in roots]):
        by_file[schema.file_name(name, folder)].append(name)

    for path, names in by_file.items():
        file = schema.types[names[0]][1]
        if file["package"] == "google.protobuf":
            continue
        syntax = file.get("syntax", "proto2")
        if any(schema.types[name][1].get("syntax", "proto2") != syntax for name in names):
            sys.exit(f"package {file['package']} mixes syntaxes, so it cannot be one file")
        printer = Printer(syntax == "proto3")
        imports = sorted({schema.file_name(need, folder) for name in names for need in schema.needs(name)} - {path})
        parts = [[f'syntax = "{syntax}";'], [f"package {file['package']};"], [f'import "{each}";' for each in imports]]
        for name in names:
            node = schema.types[name][0]
            parts.append(printer.enum(node) if "value" in node else printer.message(node, scope_of(name)))
        target = pathlib.Path(__file__).parent / path
        target.parent.mkdir(exist_ok=True)
        target.write_text("\n\n".join("\n".join(part) for part in parts if part) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
