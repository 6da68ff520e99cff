# A tag such as v0.1.0 publishes the images and the chart under this repository's owner, on ghcr.io.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  checks:
    uses: ./.github/workflows/ci.yaml

  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - name: The tag is the project's version
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" pyproject.toml

  images:
    needs: [checks, version]
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: read
      packages: write
    strategy:
      matrix:
        image: [gateway, extractor, predictor, debias, predictor-cuda, predictor-vllm]
    steps:
      - uses: actions/checkout@v7
      - name: Make room for CUDA
        if: startsWith(matrix.image, 'predictor-')
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet /opt/hostedtoolcache
      - uses: docker/setup-qemu-action@v4
      - uses: docker/setup-buildx-action@v4
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Build and push
        env:
          IMAGE: ${{ matrix.image }}
          PLATFORMS: ${{ startsWith(matrix.image, 'predictor-') && 'linux/amd64' || 'linux/amd64,linux/arm64' }}
        run: |
          source=org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
          make "image-$IMAGE" REGISTRY="ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" \
            BUILD="docker buildx build --push --platform $PLATFORMS --label $source"

  chart:
    needs: images
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v7
      - name: Publish the chart, with those images as its defaults
        env:
          TOKEN: ${{ github.token }}
        run: |
          registry=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}
          sed --in-place "s|^  registry: localhost$|  registry: $registry|" deploy/helm/connote/values.yaml
          helm package deploy/helm/connote
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          helm push connote-*.tgz "oci://$registry/charts"
