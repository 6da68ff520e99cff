# Build from the repository's root: make images
FROM python:3.11.17-slim-trixie AS base
RUN useradd --uid 10001 --create-home connote

FROM base AS source
WORKDIR /build
COPY pyproject.toml constraints.txt README.md LICENSE NOTICE ./
COPY src src
COPY analysis analysis
COPY core core
COPY services services
COPY training training
RUN python -m venv --without-pip /opt/connote

FROM source AS build-cpu
RUN --mount=type=cache,target=/root/.cache/pip \
    PIP_CONSTRAINT=/build/constraints.txt pip --python /opt/connote/bin/python install ".[predictor]"

FROM source AS build-cuda
COPY deploy/locks/cuda.txt ./
RUN --mount=type=cache,target=/root/.cache/pip \
    PIP_CONSTRAINT=/build/cuda.txt pip --python /opt/connote/bin/python install ".[predictor,transformers]"

FROM source AS build-vllm
COPY deploy/locks/vllm.txt ./
RUN --mount=type=cache,target=/root/.cache/pip \
    PIP_CONSTRAINT=/build/vllm.txt pip --python /opt/connote/bin/python install ".[predictor,vllm]"

FROM base AS runtime
ENV PATH=/opt/connote/bin:$PATH CONNOTE_HOST=0.0.0.0
WORKDIR /home/connote
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=1m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["connote"]
CMD ["serve", "predictor"]

# CUDA's libraries come in torch's wheels, and the driver from the host. Triton compiles its kernels as they are needed.
FROM runtime AS gpu
USER root
RUN apt-get update && apt-get install --yes --no-install-recommends g++ && rm -r /var/lib/apt/lists/* \
    && install --directory --owner connote --group connote /models
ENV HF_HOME=/models/huggingface NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 10001:10001

FROM gpu AS cuda
COPY --from=build-cuda /opt/connote /opt/connote
ENV CONNOTE_BACKEND=transformers

FROM gpu AS vllm
COPY --from=build-vllm /opt/connote /opt/connote
ENV CONNOTE_BACKEND=vllm

# Last, so that it is the default target.
FROM runtime AS cpu
COPY --from=build-cpu /opt/connote /opt/connote
