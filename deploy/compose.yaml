# From the repository's root, with a token in .env: docker compose -f deploy/compose.yaml up -d
name: pantrybot

services:
  bot:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file:
      - path: ../.env
        required: false
    # These win over .env, whose values are meant for the host.
    environment:
      PANTRYBOT_DATA_DIR: /data
      PANTRYBOT_REDIS_URL: redis://redis:6379/0
    volumes:
      - data:/data
    networks: [outside, store]
    depends_on:
      redis:
        condition: service_healthy
    # Passes on SIGTERM even while the bot is still starting.
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  redis:
    image: redis:7.4-alpine
    # A write is on disk before it is acknowledged, and no key is ever evicted.
    command: redis-server --appendonly yes --appendfsync always --maxmemory-policy noeviction --save ""
    volumes:
      - redis:/data
    networks: [store]
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

networks:
  outside:
  store:
    internal: true

volumes:
  data:
  redis:
