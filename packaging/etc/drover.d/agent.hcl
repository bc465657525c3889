# A cluster of one machine, which listens only on loopback. For a member of a larger one, replace
# this file: the agent reads every .hcl and .json file in this folder, and merges them.

data_dir  = "/var/lib/drover"
bind_addr = "127.0.0.1"

server {
  enabled = true
}

client {
  enabled = true
}

# The agent is root, so without this every user of the machine could run jobs as any other.
# `drover acl bootstrap` makes the first token.
acl {
  enabled = true
}

# raw_exec tasks have no isolation, and run as root unless their job names a user.
plugin "raw_exec" {
  config {
    enabled = false
  }
}
