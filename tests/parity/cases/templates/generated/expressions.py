"""Makes random templates whose types fit, and spoils some."""

import json
import random
import re

LITERALS = {
    "text": [json.dumps(text, ensure_ascii=False) for text in (
        "", " ", "a", "a,b,,c", " Padded text ", "éß世", "<a href='x'>&", 'q"uo\\te', "10", "yes",
        "one\ntwo\n", "a: b", "k=v,x=y", "CamelCase id", "#1", "a/b.c")],
    "mark": ['","', '"a"', '" "', '""', '"="', '"é"'],
    "small": ["0", "1", "2", "3", "7"],
    "divisor": ["1", "2", "-3", "10"],
    "whole": ["0", "1", "-1", "42", "255", "-1000", "1000000"],
    "real": ["0.5", "-2.25", "3.0", "1e6", "0.1", "1e-5"],
    "flag": ["true", "false"],
    "pattern": ["`a`", "`^.`", "`\\s+`", "`[^a-z]`", "`(\\w)(\\w)`", "`$`"],
    "texts": ['(split "," "b,a,b")', '(split "," "")'],
    "document": [f"(parseJSON `{text}`)" for text in (
        '{"a":1,"b":[true,null,"x"]}', '{"a":{"b":{"c":1.5}},"d":""}', '{"z":[],"y":{}}')],
}
# A word in angle brackets stands for an expression of that type.
CORE = {
    "text": [
        "toUpper <text>", "toLower <text>", "trimSpace <text>", "trim <mark> <text>",
        "trimPrefix <mark> <text>", "trimSuffix <mark> <text>", "replaceAll <mark> <mark> <text>",
        "indent <small> <text>", "join <mark> <texts>", "<text> | base64Encode", "html <text>",
        "js <text>", "urlquery <text>", "print <any> <any>", "toJSON <any>", "toYAML <any>",
        "toUnescapedJSON <any>", 'printf "%v|%q" <any> <text>', 'printf "%6.2f" <real>',
        'printf "%04d %x" <whole> <whole>', 'regexReplaceAll <pattern> "[$1]" <text>',
        "or <text> <text>", "and <text> <text>", "toJSONPretty <document>"],
    "whole": [
        "len <text>", "len <texts>", "add <whole> <whole>", "<whole> | subtract <whole>",
        "multiply <whole> <whole>", "divide <divisor> <whole>", "modulo <divisor> <whole>",
        "minimum <whole> <whole>", "maximum <whole> <whole>"],
    "real": ["add <real> <whole>", "multiply <real> <real>", "divide <divisor> <real>"],
    "flag": [
        "not <any>", "eq <text> <text>", "lt <whole> <whole>", "ge <text> <text>",
        "ne <real> <real>", "contains <mark> <text>", "in <texts> <text>",
        "regexMatch <pattern> <text>"],
    "texts": ["split <mark> <text>"],
    "document": ["<document> | toJSON | parseJSON", "mergeMapWithOverride <document> <document>"],
}
SPRIG = {
    "text": [
        "sprig_title <text>", "sprig_trimAll <mark> <text>", "sprig_quote <any> <any>",
        "sprig_squote <any>", "sprig_cat <any> <any>", "sprig_nindent <small> <text>",
        "sprig_repeat <small> <text>", "<text> | sprig_default <text>", "sprig_toString <any>",
        "sprig_join <mark> <items>", "sprig_ternary <text> <text> <flag>", "sprig_base <text>",
        "sprig_toJson <any>", "sprig_b32enc <text>", "sprig_regexFind <pattern> <text>",
        "sprig_toRawJson <items>", "toTOML <table>", "sprig_replace <mark> <mark> <text>"],
    "whole": [
        "sprig_add <any> <any>", "sprig_sub <whole> <real>", "sprig_max <any> <whole>",
        "sprig_atoi <text>", "sprig_div <whole> <divisor>", "len <items>"],
    "real": ["sprig_addf <real> <any>", "sprig_mulf <real> <real>", "sprig_round <real> <small>"],
    "flag": [
        "sprig_empty <any>", "sprig_has <text> <items>", "sprig_hasPrefix <mark> <text>",
        "sprig_hasKey <document> <mark>", "sprig_all <any> <any>"],
    "texts": [
        "sprig_splitList <mark> <text>", "sprig_sortAlpha <items>", "sprig_toStrings <items>",
        "sprig_regexSplit <pattern> <text> -1"],
    "document": ["sprig_omit <document> <mark>", "sprig_set <document> <mark> <any>"],
    "items": [
        "sprig_list <any> <any> <any>", "sprig_uniq <texts>", "sprig_reverse <texts>",
        "sprig_append <texts> <any>", "sprig_compact <texts>", "sprig_until <small>"],
    "table": ["sprig_dict <mark> <text> <text> <whole>"],
}
LINES = [
    "{{ <any> }}", "{{ <text> }}", "a {{- <text> -}} b", "{{ $x := <any> }}{{ $x }}{{ $x }}",
    "{{ if <any> }}{{ <text> }}{{ else }}no{{ end }}",
    "{{ with <any> }}{{ . }}{{ else }}{{ <whole> }}{{ end }}",
    "{{ range $i, $x := <texts> }}{{ $i }}={{ $x }};{{ else }}none{{ end }}",
    "{{ range $k, $x := <document> }}{{ $k }}={{ $x }};{{ end }}"]
PRINTABLE = "text", "whole", "real", "flag", "texts", "document"
DEPTH = 2


class Generator:
    def __init__(self, seed, rules):
        self._random, self._rules = random.Random(seed), rules

    def _fill(self, form, depth):
        return re.sub(r"<(\w+)>", lambda match: self._expression(match[1], depth), form)

    def _expression(self, kind, depth):
        pick = self._random.choice
        kind = pick(PRINTABLE) if kind == "any" else kind
        is_leaf = depth <= 0 or (depth < DEPTH and self._random.random() < 0.3)
        if kind not in self._rules or (is_leaf and kind in LITERALS):
            return pick(LITERALS[kind])
        return f"({self._fill(pick(self._rules[kind]), depth - 1)})"

    def line(self):
        return self._fill(self._random.choice(LINES), DEPTH)

    def spoiled_line(self):
        """A line that lacks one of its marks. Some of these still render."""
        line = self.line()
        place = self._random.choice([i for i, mark in enumerate(line) if mark in '{}()"`$:|'])
        return line[:place] + line[place + 1:]
