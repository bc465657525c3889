# The image that kubernetes.yaml runs. No registry has it, so build it, from the top of the source:
#   scripts/package
#   docker build -f examples/lifecycle/Dockerfile -t REGISTRY/drover:VERSION build/packages

FROM debian:12-slim
COPY drover_*.deb /tmp/
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /tmp/drover_*.deb \
 && rm -rf /tmp/drover_*.deb /var/lib/apt/lists/*
USER 65534:65534
ENTRYPOINT ["drover"]
