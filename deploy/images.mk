# No image is published, so the default names are ones that only this machine has.
REGISTRY ?= localhost
TAG ?= $(shell sed -n 's/^version = "\(.*\)"/\1/p' pyproject.toml)
BUILD ?= docker build

.PHONY: images images-gpu test-images lock-images

images: image-gateway image-extractor image-predictor image-debias ## Build the CPU images; set REGISTRY and TAG to name them

images-gpu: image-predictor-cuda image-predictor-vllm ## Build the predictor's CUDA and vLLM images

image-predictor-%:
	$(BUILD) --file services/predictor/Dockerfile --target $* --tag $(REGISTRY)/connote-predictor-$*:$(TAG) .

image-%:
	$(BUILD) --file services/$*/Dockerfile --tag $(REGISTRY)/connote-$*:$(TAG) .

test-images: $(DEV)/installed ## Replay each image's install step without a container engine; needs PyPI
	$(DEV)/bin/pytest -m pypi tests/deploy

LOCK_FOR_GPU = $(DEV)/bin/uv pip compile --quiet --system-certs --no-annotate --custom-compile-command "make lock-images" \
	--python-version 3.11 --python-platform x86_64-manylinux_2_36 pyproject.toml --extra predictor

lock-images: $(DEV)/installed ## Bring the GPU images' locks in step with pyproject.toml and constraints.txt
	$(LOCK_FOR_GPU) --extra transformers --constraint constraints.txt --output-file deploy/locks/cuda.txt
	$(LOCK_FOR_GPU) --extra vllm --output-file deploy/locks/vllm.txt
