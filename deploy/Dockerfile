# Build from the repository's root: docker build -f deploy/Dockerfile -t pantrybot .
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/pantrybot \
    && /opt/pantrybot/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --home-dir /data --no-create-home --shell /usr/sbin/nologin pantrybot \
    && install --directory --owner pantrybot --group pantrybot --mode 700 /data
COPY --from=build /opt/pantrybot /opt/pantrybot
# The kernels are compiled for the host's processor at the first start, and kept with the data.
ENV PATH=/opt/pantrybot/bin:$PATH \
    PANTRYBOT_DATA_DIR=/data \
    NUMBA_CACHE_DIR=/data/numba \
    PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
ENTRYPOINT ["pantrybot"]
CMD ["run"]
