job "gateways" {
  group "edge" {
    service {
      name = "ingress"
      connect {
        gateway {
          proxy {
            connect_timeout                     = "750ms"
            envoy_gateway_bind_tagged_addresses = true
            envoy_gateway_no_default_bind       = true
            envoy_dns_discovery_type            = "LOGICAL_DNS"
            envoy_gateway_bind_addresses "public" {
              address = "0.0.0.0"
              port    = 8443
            }
            config {
              stats = true
            }
          }
          ingress {
            tls {
              enabled         = true
              tls_min_version = "TLSv1_2"
              tls_max_version = "TLSv1_3"
              cipher_suites   = ["TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"]
              sds {
                cluster_name  = "sds"
                cert_resource = "edge"
              }
            }
            listener {
              port     = 8443
              protocol = "http"
              service {
                name                    = "web"
                hosts                   = ["example.com"]
                max_connections         = 100
                max_pending_requests    = 200
                max_concurrent_requests = 300
                tls {
                  sds {
                    cert_resource = "web"
                  }
                }
                request_headers {
                  remove = ["X-Debug"]
                  add {
                    X-Via = "edge"
                  }
                  set {
                    X-Scheme = "https"
                  }
                }
                response_headers {
                  remove = ["Server"]
                }
              }
            }
            listener {
              port = 5432
            }
          }
        }
      }
    }
    service {
      name = "terminating"
      connect {
        gateway {
          proxy {}
          terminating {
            service {
              name      = "billing"
              ca_file   = "ca.pem"
              cert_file = "cert.pem"
              key_file  = "key.pem"
              sni       = "billing.example.com"
            }
          }
        }
      }
    }
    service {
      name = "mesh"
      connect {
        gateway {
          mesh {}
        }
      }
    }
  }
}
