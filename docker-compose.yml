# A trial stack without passwords, so every port stays on loopback.
#   docker compose up -d --scale worker=3
#   docker compose run --rm worker status
#   docker compose run --rm web pipeline articles --url http://web:8000 --install
name: attentionrank

x-attentionrank: &attentionrank
  build: .
  init: true
  restart: unless-stopped
  environment: &environment
    ATTENTIONRANK_SEARCH_URL: ${COMPOSE_SEARCH_URL:-http://opensearch:9200}
    ATTENTIONRANK_BROKER_URL: redis://redis:6379/0
  volumes:
    - models:/cache
  depends_on:
    opensearch: { condition: service_healthy, required: false }
    elasticsearch: { condition: service_healthy, required: false }
    redis: { condition: service_healthy }

x-engine-health: &engine-health
  test: [CMD, curl, -fs, "http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=1s"]
  interval: 5s
  start_period: 120s

services:
  opensearch:
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["opensearch:/usr/share/opensearch/data"]
    healthcheck: *engine-health

  # COMPOSE_SEARCH_URL=http://elasticsearch:9200 docker compose --profile elasticsearch up -d
  elasticsearch:
    profiles: [elasticsearch]
    image: elasticsearch:${ELASTICSEARCH_VERSION:-9.1.0}
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    ports: ["127.0.0.1:9201:9200"]
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]
    healthcheck: *engine-health

  redis:
    image: redis:8-alpine
    # Nothing in it needs to outlast a restart.
    command: [redis-server, --save, ""]
    ports: ["127.0.0.1:6379:6379"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  worker:
    <<: *attentionrank
    command: [worker, --concurrency, "${WORKER_CONCURRENCY:-2}"]
    # Time for the batch in hand.
    stop_grace_period: 2m
    healthcheck:
      test: [CMD, attentionrank, health]
      interval: 30s
      timeout: 20s
      start_period: 60s

  # In the container it must bind beyond loopback, and that needs a token. The browser asks for
  # it as the password. Without ATTENTIONRANK_TOKEN it is "local-trial".
  web:
    <<: *attentionrank
    command: [serve, --host, 0.0.0.0]
    environment:
      <<: *environment
      ATTENTIONRANK_TOKEN: ${ATTENTIONRANK_TOKEN:-local-trial}
      # The engine's ingest pipeline calls it by this name.
      ATTENTIONRANK_ALLOWED_HOSTS: web
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
      interval: 30s
      start_period: 30s

volumes:
  opensearch:
  elasticsearch:
  models:
