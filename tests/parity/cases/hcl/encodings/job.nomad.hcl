locals {
  results = [
    base64encode("é?>"),
    base64decode("w6k/Pg=="),
    urlencode("a b&c=d/é~-_.+*"),
    csvdecode("a,b\n1,\"x,\"\"y\"\n\n2,\n"),
    csvdecode("a,b"),
    jsondecode("{\"a\": [1.50, 1e3, null, \"\\u00e9\"], \"b\": {}}"),
    jsondecode("12345678901234567890"),
    jsonencode({ b = "<é>&\n\u2028", a = [1.5, null, true, 1e21] }),
    jsonencode(""),
    yamldecode("a: 1\nb: [x, 2.5, yes, ~, '1', 0x10]\nc: {d: e}"),
    yamldecode("a: &x [1]\nb: *x\nc: |\n  text\n"),
    yamldecode("a: &x {b: 1}\nc:\n  <<: *x"),
    yamldecode("2001-01-02"),
    yamldecode("010"),
    yamlencode({ b = [1, { c = "d" }, []], a = null, e = {} }),
    yamlencode({ a = "x\ny\n", b = "yes", c = "é", d = true }),
    yamlencode("a"),
    yamlencode(1.5),
    md5("é"),
    sha1("é"),
    sha256("é"),
    sha512("é"),
    regex_replace(bcrypt("word"), "[./A-Za-z0-9]{53}$", "HASH"),
    substr(bcrypt("word", 4), 0, 7),
    regex_replace(uuidv4(), "^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$", "random"),
    uuidv4() == uuidv4(),
    uuidv5("dns", "a.test"),
    uuidv5("url", "a"),
    uuidv5("oid", "a"),
    uuidv5("x500", "a"),
    uuidv5("743ac3c0-3bf7-4a5b-9e6c-59360447c757", "a"),
    rsadecrypt(trimspace(file("cipher.txt")), file("throwaway.key")),
  ]
}

job "hcl-encodings" {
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
