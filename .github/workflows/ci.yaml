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
    container:
      image: python:3.11-bookworm
      # buildah mounts file systems, and cannot keep its layers on the container's own overlay.
      options: --privileged
      volumes: [/tmp]
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - name: Let git read a checkout that the container's user does not own
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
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
      - name: Install and test the default layout and the single pod
        run: |
          for values in values values-small; do
            helm install "$values" deploy/helm/connote --values "deploy/helm/connote/$values.yaml" --set image.tag=ci --wait
            helm test "$values" --logs
          done
      - if: failure()
        run: |
          kubectl describe pods
          kubectl logs --selector app.kubernetes.io/name=connote --prefix --tail 50
