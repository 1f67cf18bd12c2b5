# Temporal on PostgreSQL, with its UI:
#
#   export TEMPORAL_ADDRESS=127.0.0.1:7233 TEMPORAL_TLS=false TEMPORAL_API_KEY=$(openssl rand -hex 32)
#   docker compose -f docker-compose.temporal.yml up --detach --wait
#
# Whoever reaches Temporal can decide any hold, and an agent's code may have the host's network. So the only way in
# is a gate that asks for the key. See docs/operating.md.
name: lastword-temporal

# Temporal's images get it as PGPASSWORD, which their driver reads as it is. Their own variables are pasted into
# YAML and then into a URL, where a quote, a backslash or a space breaks.
x-password: &password ${POSTGRES_PASSWORD:-temporal}

x-job: &job
  image: temporalio/admin-tools:1.30.1
  entrypoint: [/bin/sh, -euc]
  restart: "no"

x-patience: &patience
  interval: 3s
  timeout: 3s
  retries: 60

services:
  postgres:
    image: postgres:16.10
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *patience
      # Over TCP: while it first sets itself up, the image runs a server that answers only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]

  # Each step leaves what is already there, so this runs at every start and also upgrades the schemas.
  schemas:
    <<: *job
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      PGPASSWORD: *password
    command:
      - |
        sql() { temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal --db "$$@"; }
        migrate() {
          sql "$$1" create
          sql "$$1" setup-schema -v 0.0
          sql "$$1" update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        migrate temporal temporal
        migrate temporal_visibility visibility

  temporal:
    image: temporalio/server:1.30.1
    restart: unless-stopped
    depends_on:
      schemas: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      PGPASSWORD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/lastword.yaml
    configs:
      - { source: dynamic, target: /etc/temporal/lastword.yaml }
    healthcheck:
      <<: *patience
      test: [CMD, nc, -z, 127.0.0.1, "7233"]

  # Retention is how long a finished task can still be read, and how long its id stays taken.
  namespace:
    <<: *job
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    command:
      - |
        for _ in $$(seq 60); do
          temporal operator namespace describe --namespace default && exit
          temporal operator namespace create --namespace default --retention 3650d || sleep 1
        done
        exit 1

  ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    depends_on:
      namespace: { condition: service_completed_successfully }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      # Safari drops a Secure cookie over HTTP, even on loopback, and could then send no signal:
      # https://github.com/temporalio/ui/issues/1894
      TEMPORAL_CSRF_COOKIE_INSECURE: "true"
    healthcheck:
      <<: *patience
      test: [CMD, nc, -z, 127.0.0.1, "8080"]

  gate:
    image: caddy:2.11.2-alpine
    restart: unless-stopped
    depends_on:
      ui: { condition: service_healthy }
    networks: [default, outside]
    secrets: [key]
    configs:
      - { source: gate, target: /etc/caddy/lastword.caddyfile }
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        KEY=$$(cat /run/secrets/key)
        if ! printf %s "$$KEY" | grep -Eqx '[A-Za-z0-9_+/=-]{16,72}'; then
          echo 'TEMPORAL_API_KEY must be 16 to 72 letters and digits. Make one with: openssl rand -hex 32' >&2
          exit 1
        fi
        HASH=$$(echo "$$KEY" | caddy hash-password)
        export KEY HASH
        exec caddy run --adapter caddyfile --config /etc/caddy/lastword.caddyfile
    ports:
      - 127.0.0.1:7233:7233
      - 127.0.0.1:8233:8233
    healthcheck:
      <<: *patience
      test: [CMD, nc, -z, 127.0.0.1, "7233"]

networks:
  # On Linux the host reaches any container by its address, unless it has none of its own in that network:
  # https://github.com/moby/moby/pull/49262
  default:
    name: lastword-temporal-inside
    internal: true
    driver_opts: { com.docker.network.bridge.inhibit_ipv4: "true" }
  outside:

secrets:
  key: { environment: TEMPORAL_API_KEY }

configs:
  gate:
    content: |
      {
        admin off
        persist_config off
        servers {
          protocols h1 h2c
        }
      }
      :7233 {
        @keyed header Authorization "Bearer {$$KEY}"
        handle @keyed {
          reverse_proxy h2c://temporal:7233 {
            header_up -Authorization
          }
        }
        handle {
          header Content-Type application/grpc
          header Grpc-Status 16
          header Grpc-Message "This server needs its key, in TEMPORAL_API_KEY"
          respond 200
        }
      }
      :8233 {
        basic_auth {
          lastword {$$HASH}
        }
        # Given this header, the UI would skip its check for requests from other sites.
        reverse_proxy ui:8080 {
          header_up -Authorization
        }
      }

  # Takes out waits that are meant for a large cluster, as the embedded server does.
  dynamic:
    content: |
      history.transferProcessorMaxPollRPS: [{ value: 1000 }]
      history.visibilityProcessorMaxPollRPS: [{ value: 1000 }]
      system.enableActivityEagerExecution: [{ value: true }]

volumes:
  postgres:
