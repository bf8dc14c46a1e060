# Adds readgate to the image of a Node or a Python server that speaks stdio. The container then serves HTTP.
#
#     docker build --tag readgate:0.1.0 .
#     docker build --file config/sidecar.Dockerfile --target node --tag gated-files .
#     docker run --env AGENT_TOKEN --publish 127.0.0.1:8080:8080 --volume "$PWD:/data:ro" gated-files
#
# The binary needs glibc, of Debian 12 or later. It does not start on Alpine.

FROM readgate:0.1.0 AS gate
COPY <<'END' /etc/readgate/readgate.toml
[auth.tokens]
agent = "${AGENT_TOKEN}"
END

FROM node:22-bookworm-slim AS node
RUN npm install --global @modelcontextprotocol/server-filesystem@2026.8.31
COPY --from=gate /usr/local/bin/readgate /usr/local/bin/readgate
COPY --from=gate /etc/readgate /etc/readgate
COPY --from=gate --chown=65532:65532 /var/lib/readgate /var/lib/readgate
ENV READGATE_STATE_DIR=/var/lib/readgate
USER 65532:65532
HEALTHCHECK CMD ["readgate", "health"]
ENTRYPOINT ["readgate", "run", "--config", "/etc/readgate/readgate.toml", "--listen", "0.0.0.0:8080", "--"]
CMD ["mcp-server-filesystem", "/data"]

FROM python:3.13-slim-bookworm AS python
RUN pip install --no-cache-dir mcp==1.30.0 mcp-server-sqlite==2025.4.25
COPY --from=gate /usr/local/bin/readgate /usr/local/bin/readgate
COPY --from=gate /etc/readgate /etc/readgate
COPY --from=gate --chown=65532:65532 /var/lib/readgate /var/lib/readgate
ENV READGATE_STATE_DIR=/var/lib/readgate
USER 65532:65532
HEALTHCHECK CMD ["readgate", "health"]
ENTRYPOINT ["readgate", "run", "--config", "/etc/readgate/readgate.toml", "--listen", "0.0.0.0:8080", "--"]
CMD ["mcp-server-sqlite", "--db-path", "/data/shop.db"]
