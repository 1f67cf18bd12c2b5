# Temporal on PostgreSQL, with its UI:
#
#   docker compose -f docker-compose.temporal.yml up --detach --wait
#   export TEMPORAL_ADDRESS=127.0.0.1:7233
#
# Whoever can reach either port can decide any hold, so both are on loopback. See docs/operating.md.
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
    ports:
      - 127.0.0.1:7233:7233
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
    ports:
      - 127.0.0.1:8233:8080
    healthcheck:
      <<: *patience
      test: [CMD, nc, -z, 127.0.0.1, "8080"]

configs:
  # Takes out waits that are meant for a large cluster, as the embedded server does.
  dynamic:
    content: |
      history.transferProcessorMaxPollRPS: [{ value: 1000 }]
      history.visibilityProcessorMaxPollRPS: [{ value: 1000 }]
      system.enableActivityEagerExecution: [{ value: true }]

volumes:
  postgres:
