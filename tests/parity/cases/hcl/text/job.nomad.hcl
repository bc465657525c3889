locals {
  results = [
    chomp("a\r\n\n"),
    chomp("a\n b "),
    indent(2, "a\nb\n\nc"),
    join(", ", ["a", 1, true]),
    join("-", ["a"], ["b"]),
    join("-", []),
    lower("AÉ"),
    upper("aéß"),
    title("hello wORLD it's a-b c_d élan"),
    strlen("é世"),
    strlen("e\u0301"),
    strrev("aé世"),
    strrev("ae\u0301"),
    regex_replace("a1b22", "[0-9]+", "<$0>"),
    regex_replace("ab", "(?P<x>a)(b)", "$2$x"),
    replace("banana", "an", ""),
    replace("ab", "", "-"),
    replace("a/b/", "/b/", "c"),
    split(",", "a,,b"),
    split(",", ""),
    split("", "aé"),
    substr("héllo", 1, 3),
    substr("hello", -3, -1),
    substr("hello", 9, 1),
    substr("hello", 1, 0),
    substr("hello", 3, 99),
    trim("?!a!", "!?"),
    trimprefix("aab", "a"),
    trimsuffix("abb", "b"),
    trimspace(" \ta b\n\u00a0"),
    format("%s|%5s|%-5s|%.1s|%q", "a", "é", "b", "éa", "a\"<"),
    format("%d|%03d|%+d|%x|%X|%o|%b", 1, "2", 3, 255, 255, 8, 5),
    format("%f|%.2f|%8.1f|%e|%g", 1.5, 2.345, 3, 1234.5, 1e21),
    format("%v|%v|%v|%v|%#v|%t|%%", "a", 1.5, [1, "b"], { a = null }, "c", true),
    format("%[2]s %[1]s %s", "a", "b"),
    format("%v", null),
    format("%s", 1),
    formatlist("%s:%d", ["a", "b"], 80),
    formatlist("%s=%s", ["a", "b"], [1, 2]),
    formatlist("%s", []),
    formatlist("%s", "a"),
    formatdate("YYYY YY MMMM MMM MM M DD D EEEE EEE", "2020-02-09T13:04:05Z"),
    formatdate("hh h HH H AA aa mm m ss s", "2020-02-09T00:04:05Z"),
    formatdate("Z ZZZ ZZZZ ZZZZZ", "2020-02-09T13:04:05Z"),
    formatdate("Z ZZZ ZZZZ ZZZZZ", "2020-02-09T13:04:05-01:30"),
    formatdate("'at' h 'o''clock'", "2020-02-09T13:04:05.5Z"),
    timeadd("2020-02-28T23:00:00Z", "1.5h"),
    timeadd("2020-01-01T00:00:00+02:00", "-1s"),
    timeadd("2020-01-01T00:00:00Z", "1500ms"),
    "%{for i, x in ["a", "b"]}${i}${x}%{if i == 0},%{endif}%{endfor}",
    "a ${~"b"~} c",
  ]
}

job "hcl-text" {
  meta {
    results = jsonencode(local.results)
  }

  group "group" {
    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }
}
