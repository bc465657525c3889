# One of three servers. The others differ only in their address. See docs/servers.md.

data_dir  = "/var/lib/drover"
bind_addr = "0.0.0.0"

advertise {
  rpc = "10.0.0.1"
}

# In case the package's agent.hcl is still in the same folder.
client {
  enabled = false
}

server {
  enabled            = true
  variables_key_file = "/etc/drover/variables.key"

  etcd {
    endpoints = ["https://10.0.0.1:2379", "https://10.0.0.2:2379", "https://10.0.0.3:2379"]
    ca_file   = "/etc/drover/etcd/ca.pem"
    cert_file = "/etc/drover/etcd/client.pem"
    key_file  = "/etc/drover/etcd/client-key.pem"
  }
}

tls {
  http      = true
  rpc       = true
  ca_file   = "/etc/drover/nomad-agent-ca.pem"
  cert_file = "/etc/drover/global-server-nomad.pem"
  key_file  = "/etc/drover/global-server-nomad-key.pem"
}

acl {
  enabled = true
}

audit {
  enabled = true

  sink "file" {
    rotate_max_files = 90
  }
}
