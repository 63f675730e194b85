# Hermod reading the Kafka topic "logs", with Prometheus and Grafana. For trying out: nothing needs
# a password, so every port is published on loopback only.
#
#   docker compose -f docker/compose.yaml up
name: hermod

services:
  hermod:
    image: hermod
    pull_policy: build
    build: {context: .., dockerfile: docker/Dockerfile}
    environment:
      HERMOD_NO_AUTH: "true"
      HERMOD_ALLOW_HOST: hermod
      HERMOD_MEMORY: 2GB
    ports: ["127.0.0.1:7440:7440"]
    volumes: ["data:/var/lib/hermod"]
    stop_grace_period: 2m
    healthcheck:
      test: [CMD, hermod, sql, SELECT 1]
      interval: 5s

  kafka:
    image: apache/kafka:3.9.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
    ports: ["127.0.0.1:9092:9092"]

  create-topic:
    image: apache/kafka:3.9.0
    depends_on: [kafka]
    restart: on-failure
    command: >-
      /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:19092
      --create --if-not-exists --topic logs --partitions 4

  create-source:
    image: hermod
    pull_policy: never
    depends_on:
      hermod: {condition: service_healthy}
      create-topic: {condition: service_completed_successfully}
    environment:
      HERMOD_URL: http://hermod:7440
    command:
      - sql
      - >-
        CREATE SOURCE IF NOT EXISTS logs INTO logs
        FROM KAFKA (brokers = 'kafka:19092', topic = 'logs')

  prometheus:
    image: prom/prometheus:v2.53.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro

  grafana:
    image: grafana/grafana:11.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/hermod.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/hermod.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/hermod.yml:ro
      - ../monitoring/dashboard.json:/etc/grafana/dashboards/hermod.json:ro

volumes:
  data:
