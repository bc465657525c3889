// Comments, heredocs and line layout.
/* A comment
   over two lines */
job "syntax \"é\" $${x}" { # after a brace
  datacenters = [
    "a", // after an item
    /* before one */ "b",
  ]
  priority = (
    40 +
    2
  )

  meta {
    plain = <<EOT
  kept indent, "quotes" and \n
# not a comment
EOT
    flush = <<-EOT
      first
        second

      ${1 + 2} third
      EOT
    flush_by_interpolation = <<-EOT
    ${"a\n  b"}
      c
    EOT
    tabs = <<-END_1
		one
			two
		END_1
    closing_indented = <<EOT
    text
    EOT
    marker_inside = <<EOT
EOT2
not EOT
EOT
    empty = <<EOT
EOT
    loop = <<-EOT
      %{for name in ["a", "b"]~}
      server ${name}
      %{endfor~}
      done
    EOT
    condition = <<EOT
start
%{~ if true }
yes
%{~ endif }
EOT
    in_call = trimspace(<<EOT
  padded
EOT
    )
    in_list = join("|", [<<A
one
A
    , "two"])
    object = jsonencode({
      a = 1
      b = 2,
      c = [
        for x in [1, 2] :
        x * 2
      ]
    })
    multiline_interpolation = "${
      upper("a")
    }b"
    größe = "non-ASCII name"
  }

  group "one-line" { count = 2 }
}
