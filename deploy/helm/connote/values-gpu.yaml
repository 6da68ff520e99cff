# The released OLMo-2 7B predictor on one NVIDIA GPU with 24 GB or more. Build its image with `make images-gpu`.
predictor:
  replicas: 1
  backend: transformers # Or vllm.
  model:
    id: alisa-yingjia-wan/gapa-predictor-olmo2-7b
    revision: "" # Set it to a commit, or two installs may serve different weights.
    dtype: bfloat16
    offline: false
    merge: true
  cache:
    size: 80Gi # The base model as downloaded, and merged weights for this revision and the next.
  env:
    CONNOTE_DEVICE: cuda # Fail, and do not fall back to the CPU.
  resources:
    requests: {cpu: "2", memory: 24Gi}
    limits: {memory: 40Gi, nvidia.com/gpu: 1}
  runtimeClassName: nvidia # Set it to "" where NVIDIA's runtime is the nodes' default.
  tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
  sharedMemory: 2Gi
  startupSeconds: 3600
  rollingUpdate: {maxSurge: 0, maxUnavailable: 1} # The old pod gives up its GPU first.
  autoscaling: {minReplicas: 1, maxReplicas: 4}
