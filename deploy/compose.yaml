# From the repository's root, with a token in .env: docker compose -f deploy/compose.yaml up -d
name: pantrybot

x-confined: &confined
  # Docker doubles the wait between restarts, up to a minute.
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Unlike the default driver, this one rotates its files.
  logging:
    driver: local

services:
  # Its health check is in the image.
  bot:
    <<: *confined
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
    tmpfs: [/tmp]
    networks: [outside, store]
    depends_on:
      redis:
        condition: service_healthy
    # Passes on SIGTERM even while the bot is still starting.
    init: true
    stop_grace_period: 30s

  redis:
    <<: *confined
    image: redis:7.4-alpine
    user: redis
    # A write is on disk before it is acknowledged, and no key is ever evicted.
    command: redis-server --appendonly yes --appendfsync always --maxmemory-policy noeviction --save ""
    volumes:
      - redis:/data
    networks: [store]
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 60s

networks:
  outside:
  store:
    internal: true

volumes:
  data:
  redis:
