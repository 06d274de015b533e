# Build from the repository's root: docker build -f deploy/Dockerfile -t pantrybot .
ARG BASE=python:3.14-slim-trixie

FROM $BASE AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/pantrybot \
    && /opt/pantrybot/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM $BASE
# An --env-file may blank PANTRYBOT_DATA_DIR. The link makes the default folder the volume too.
RUN useradd --uid 10001 --home-dir /data --no-create-home --shell /usr/sbin/nologin pantrybot \
    && install --directory --owner pantrybot --group pantrybot --mode 700 /data \
    && ln --symbolic /data /var/lib/pantrybot
COPY --from=build /opt/pantrybot /opt/pantrybot
# The kernels are compiled for the host's processor at the first start, and kept with the data.
ENV PATH=/opt/pantrybot/bin:$PATH \
    PANTRYBOT_DATA_DIR=/data \
    XDG_DATA_HOME=/var/lib \
    NUMBA_CACHE_DIR=/data/numba \
    PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
# A first start compiles, and one after an upgrade rebuilds the index.
HEALTHCHECK --interval=60s --timeout=20s --start-period=10m \
    CMD ["python", "-P", "-m", "adapters.doctor.health"]
ENTRYPOINT ["pantrybot"]
CMD ["run"]
