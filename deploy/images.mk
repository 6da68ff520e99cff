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

test-images: $(DEV)/installed ## Build the images with buildah and run the services from them; needs root and a network
	PYTHONDONTWRITEBYTECODE= $(DEV)/bin/pytest -m images tests/deploy

LOCK = $(DEV)/bin/uv pip compile --quiet --system-certs --no-annotate --custom-compile-command "make lock-images" \
	--python-version 3.11 --python-platform x86_64-manylinux_2_36 pyproject.toml --extra predictor
LOCKS ?= deploy/locks

# vLLM pins its own torch, so its lock cannot follow constraints.txt.
lock-images: $(DEV)/installed ## Bring the images' locks in step with pyproject.toml and constraints.txt
	$(LOCK) --extra gateway --extra extractor --extra debias --constraint constraints.txt --output-file $(LOCKS)/cpu.txt
	$(LOCK) --extra transformers --constraint constraints.txt --output-file $(LOCKS)/cuda.txt
	$(LOCK) --extra vllm --output-file $(LOCKS)/vllm.txt
