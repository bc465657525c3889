"""Each rule of an env file's grammar."""

from ..loading import Loader

VALUES = [
    "", "a", "  a  b  ", "a=b=c", 'db://app:"p#1"@host', "a#b", "a # b", "#b", " # b", "a#\tb",
    '""', "''", '" a "', "' a '", "\"a\" 'b'  c", 'a ""', 'a "" # c', '"a " # c', '"a"#"b',
    "\"it's\"", "'say \"a\"'", r"a\nb", r"'a\nb\'", r'"\"\\\/\b\f\n\r\t"', r'"\u00e9\u4E16"',
    r'"\ud83d\ude00"', r'"\ud83d\u0041"', "é世😀", "éa # c", "\u00a0a\u2003", "\ta\t", "a\r",
    "a\x7f", '{"a": [1, "b"]}', "$HOME ${NOMAD_TASK_NAME} $(id) `id`", "a\\"]
FILES = [
    "", "\n\n", "# only a comment", " \t# X=1\n\t\nY=2", "X=1\r\nY=2\r\n", "X=1\nX=2", "X=1\nX=",
    "export X=1", "  export X = 1", "export=1", "export =1", "exportX=1", "_=1\n_x9=2",
    "a.b=1\na/b=2", "X=a\\\nY=b",
    "X", "export X", "=1", "1X=1", ".X=1", "X-Y=1", "X Y=1", "É=1", "export  X=1", "export\tX=1",
    "\ufeffX=1", "X=a\tb", "X=a\t# c", 'X="a\tb"', "X=a\rb", "X=a\x1bb", 'X="a', "X=it's",
    'X="a\nb"', 'X="a\\', r'X="\x41"', r'X="\$"', r'X="\é"', r'X="\u12"', r'X="\u12g4"',
    r'X="\ud83d"', r'X="\u0000"', "X=aé # c", 'X="é" # c']
LONGEST_LINE = 65535


def run(case):
    loader = Loader(case)
    names = {f"V{number}={value}": f"V{number}" for number, value in enumerate(VALUES)}
    case.observe("lines", loader.together(names), raw=True)
    case.observe("files", loader.apart(FILES), raw=True)
    long_lines = ["X=".ljust(length, "a") for length in (LONGEST_LINE, LONGEST_LINE + 1)]
    case.observe("long lines", {
        len(line): "loads" if found == {"X": line[2:]} else found
        for line, found in loader.apart(long_lines).items()})
