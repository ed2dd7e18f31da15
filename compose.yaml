services:
  daybit:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    ports:
      - "127.0.0.1:4000:4000"
    environment:
      REDIS_URL: redis://redis:6379
      # Passed on from the shell or .env. One that is not set is made at random in the volume.
      DAYBIT_SERVICE_KEY:
      DAYBIT_JWT_SECRET:
    volumes:
      - secrets:/data
    depends_on:
      redis:
        condition: service_healthy

  redis:
    image: redis:8
    command: redis-server --appendonly yes --appendfsync always --maxmemory-policy noeviction
    restart: unless-stopped
    volumes:
      - redis:/data
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 2s
      retries: 60

volumes:
  secrets:
  redis:
