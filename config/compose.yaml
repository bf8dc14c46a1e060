# Two replicas before one remote server. PostgreSQL gives them one budget and one audit trail.
#
#     export SERVER_URL=https://tickets.example.com/mcp SERVER_TOKEN=...
#     export AGENT_TOKEN=$(openssl rand -hex 32) LEDGER_PASSWORD=$(openssl rand -hex 32)
#     docker compose --file config/compose.yaml up --build
#
#     http://127.0.0.1:8081/mcp    http://127.0.0.1:8082/mcp
#
# Keep LEDGER_PASSWORD: PostgreSQL takes it only at its first start. It stands in a URL, so use letters and digits.

name: readgate

x-replica: &replica
  build: ..
  environment:
    AGENT_TOKEN: ${AGENT_TOKEN:?the bearer token that the agent sends}
    SERVER_URL: ${SERVER_URL:?the URL of the MCP server}
    SERVER_TOKEN: ${SERVER_TOKEN:?the bearer token for the MCP server}
    # Without TLS, since the ledger's network holds only these containers.
    READGATE_LEDGER: postgres://readgate:${LEDGER_PASSWORD}@postgres:5432/readgate?sslmode=disable
  volumes:
    - ./compose.toml:/etc/readgate/readgate.toml:ro
  networks: [default, ledger]
  depends_on:
    postgres:
      condition: service_healthy
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  # Longer than http.drain_seconds.
  stop_grace_period: 30s

services:
  # The listener has no TLS, so only loopback is published. Put a proxy that ends TLS before these ports.
  replica-1:
    <<: *replica
    ports: ["127.0.0.1:8081:8080"]

  replica-2:
    <<: *replica
    ports: ["127.0.0.1:8082:8080"]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: readgate
      POSTGRES_PASSWORD: ${LEDGER_PASSWORD:?a password for the ledger}
    volumes:
      - ledger:/var/lib/postgresql/data
    networks: [ledger]
    healthcheck:
      # Over TCP, since a server that is still being set up answers on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=readgate]
      interval: 5s
      retries: 12
    restart: unless-stopped

networks:
  ledger:
    internal: true

volumes:
  ledger:
