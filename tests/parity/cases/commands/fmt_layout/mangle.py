"""Changes the blanks and comments of an HCL file at random."""

import re

TOKEN = re.compile(
    r'<<-?(\w+)\n.*?\n\s*\1(?=\n)|"(?:\\.|\$\{[^}]*\}|[^"\\])*"|(?:#|//)[^\n]*|/\*.*?\*/'
    r"|[\w.-]+|[=!<>]=|=>|&&|\|\||\n|\S", re.S)
BLANKS = "", "", " ", " ", "   ", "\t"
LINE_ENDS = *["\n"] * 8, "\n\n", "  \n", " # A note.\n", "// Another.\n", "\n# Alone.\n"


def mangle(text, random):
    pieces, last = [], "\n"
    for match in TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            pieces.append(token if last.startswith("<<") else random.choice(LINE_ENDS))
        else:
            joins = re.fullmatch(r"[\w.-]{2}", last[-1] + token[0])
            pieces += random.choice(BLANKS) or (" " if joins else ""), token
        last = token
    return "".join(pieces)
