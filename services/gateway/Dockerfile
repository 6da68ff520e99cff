# Build from the repository's root: make images
FROM python:3.11.17-slim-trixie AS base
RUN useradd --uid 10001 --create-home connote

FROM base AS build
WORKDIR /build
COPY pyproject.toml constraints.txt README.md LICENSE NOTICE ./
COPY src src
COPY analysis analysis
COPY core core
COPY services services
COPY training training
RUN python -m venv --without-pip /opt/connote
RUN --mount=type=cache,target=/root/.cache/pip \
    PIP_CONSTRAINT=/build/constraints.txt pip --python /opt/connote/bin/python install ".[gateway]"

FROM base
COPY --from=build /opt/connote /opt/connote
ENV PATH=/opt/connote/bin:$PATH CONNOTE_HOST=0.0.0.0
WORKDIR /home/connote
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=1m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["connote"]
CMD ["serve", "gateway"]
