"""Writes the C++ examples of Markdown pages as one program, with a scope for each page.

usage: extract_code.py PAGE... OUTPUT

A heading such as "## README.md" starts a copy of another page, which gets a scope of its own.
"""

import pathlib
import re
import sys

*pages, output = map(pathlib.Path, sys.argv[1:])
includes, body = ["#undef NDEBUG", "#include <cassert>"], []
texts = [text for page in pages for text in re.split(r"^## \S+\.md$", page.read_text(), flags=re.M)]
for text in texts:
    body.append("{")
    for block in re.findall(r"^```cpp\n(.*?)^```", text, re.M | re.S):
        for line in block.splitlines():
            (includes if line.startswith("#include") else body).append(line)
    body.append("}")
if set(body) <= {"{", "}"}:
    sys.exit("the pages have no C++ examples")
output.write_text("\n".join([*includes, "int main() {", *body, "}", ""]))
