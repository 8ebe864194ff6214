"""Writes the C++ examples of the given pages as one program, with a scope for each page."""

import pathlib
import re
import sys

output, *pages = map(pathlib.Path, sys.argv[1:])
includes, body = ["#undef NDEBUG", "#include <cassert>"], []
for page in pages:
    body.append("{")
    for block in re.findall(r"^```cpp\n(.*?)^```", page.read_text(), re.M | re.S):
        for line in block.splitlines():
            (includes if line.startswith("#include") else body).append(line)
    body.append("}")
output.write_text("\n".join([*includes, "int main() {", *body, "}", ""]))
