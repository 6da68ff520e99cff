name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    container: python:3.11-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
      - run: .ci/run
        env:
          # PyPI's torch brings gigabytes of CUDA libraries.
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu

  # What only a container engine and a kubelet can show.
  cluster:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - run: make images TAG=ci
      - name: Start a cluster that has the images
        run: |
          kind create cluster
          kind load docker-image localhost/connote-{gateway,extractor,predictor,debias}:ci
          kubectl label namespace default pod-security.kubernetes.io/enforce=restricted
      - run: helm install connote deploy/helm/connote --set image.tag=ci --wait
      - run: helm test connote --logs
      - if: failure()
        run: |
          kubectl describe pods
          kubectl logs --selector app.kubernetes.io/name=connote --prefix --tail 50
