# The four services, the debias worker and Redis, built from this clone. See docs/deployment.md.
name: connote

x-locked-down: &locked-down
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *locked-down
  tmpfs: [/tmp]
  stop_grace_period: 30s

x-token: &token
  CONNOTE_SERVICE_TOKEN: ${CONNOTE_SERVICE_TOKEN:?set it in deploy/.env, as docs/deployment.md shows}

x-redis: &redis
  CONNOTE_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in deploy/.env, as docs/deployment.md shows}@redis:6379/0

x-profiler: &profiler
  CONNOTE_EXTRACTOR_URL: http://extractor:8000
  CONNOTE_PREDICTOR_URL: http://predictor:8000

x-debias: &debias
  <<: *service
  build: {context: .., dockerfile: services/debias/Dockerfile}
  environment:
    <<: [*token, *redis, *profiler]
    CONNOTE_ENDPOINTS: /etc/connote/endpoints.toml
    CONNOTE_IMAGE_SETS: /image-sets
  env_file: [{path: endpoints.env, required: false}]
  volumes:
    - ${ENDPOINTS_FILE:-./endpoints.toml}:/etc/connote/endpoints.toml:ro
    - ${IMAGE_SETS_FOLDER:-./image-sets}:/image-sets:ro
  depends_on:
    redis: {condition: service_healthy}

services:
  gateway:
    <<: *service
    build: {context: .., dockerfile: services/gateway/Dockerfile}
    environment:
      <<: [*token, *redis, *profiler]
      CONNOTE_DEBIAS_URL: http://debias:8000
      CONNOTE_API_KEYS: ${CONNOTE_API_KEYS:?set it in deploy/.env, as docs/deployment.md shows}
    ports: ["${GATEWAY_ADDRESS:-127.0.0.1:8000}:8000"]
    # Compose stops a service before those that it depends on, so open streams can finish.
    depends_on:
      extractor: {condition: service_started}
      debias: {condition: service_started}
      predictor: {condition: service_started, required: false}
      predictor-gpu: {condition: service_started, required: false}

  extractor:
    <<: *service
    build: {context: .., dockerfile: services/extractor/Dockerfile}
    environment: *token

  predictor:
    <<: *service
    profiles: ["", cpu] # The empty name is the profile that is active when none is chosen.
    build: {context: .., dockerfile: services/predictor/Dockerfile, target: cpu}
    environment:
      <<: [*token, *redis]

  predictor-gpu:
    <<: *service
    profiles: [gpu]
    build: {context: .., dockerfile: services/predictor/Dockerfile, target: "${GPU_TARGET:-cuda}"}
    environment:
      <<: [*token, *redis]
      CONNOTE_DEVICE: cuda
      CONNOTE_MODEL:
      CONNOTE_REVISION:
      HF_HUB_OFFLINE:
      HF_TOKEN:
      # Compiled kernels must be executable and merged weights are large, so neither can go in a tmpfs.
      HOME: /models
      TMPDIR: /models
    networks:
      default: {aliases: [predictor]}
    volumes: ["models:/models"]
    shm_size: 2gb
    healthcheck: {start_period: 1h}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  debias: *debias

  worker:
    <<: *debias
    command: [serve, worker]

  redis:
    <<: *locked-down
    image: redis:7.4.11-alpine
    user: redis
    # Only keys with an expiry can be evicted, and jobs and prompts have none.
    command: >-
      redis-server --dir /data --appendonly yes --save "" --maxmemory 256mb --maxmemory-policy volatile-lru
      --requirepass ${REDIS_PASSWORD}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes: ["redis:/data"]
    healthcheck: {test: [CMD, redis-cli, -e, ping], interval: 5s, start_period: 1m}

volumes:
  models:
  redis:
