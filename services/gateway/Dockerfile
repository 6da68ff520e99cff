# Build from the repository's root: make images
ARG BASE_IMAGE=python:3.11.17-slim-trixie

FROM $BASE_IMAGE AS base
RUN useradd --uid 10001 --create-home connote && python -m venv --without-pip /opt/connote

FROM base AS package
WORKDIR /build
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip \
    PIP_CONSTRAINT=/build/constraints.txt pip --python /opt/connote/bin/python install --no-deps .

# Dependencies are a layer of their own, below Connote's, so a change of source does not install them again.
FROM base
COPY deploy/locks/cpu.txt /opt/connote/requirements.txt
RUN --mount=type=cache,target=/root/.cache/pip \
    pip --python /opt/connote/bin/python install --requirement /opt/connote/requirements.txt
COPY --from=package /opt/connote /opt/connote
USER 10001:10001
ENV PATH=/opt/connote/bin:$PATH CONNOTE_HOST=0.0.0.0
WORKDIR /home/connote
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=1m \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.getenv('CONNOTE_PORT') or 8000)); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["connote"]
# The chart's single pod is this image too, with the arguments `serve all`.
CMD ["serve", "gateway"]
