# docs/deployment.md explains these, and values.schema.json checks them.

image:
  # No image is published. "localhost" names those that `make images` builds, which suits a local cluster that they
  # have been loaded into. For any other, push them and name your registry here.
  registry: localhost
  tag: "" # By default, the chart's appVersion.
  pullPolicy: IfNotPresent
  pullSecrets: []

fullnameOverride: ""

# Run everything in the gateway's pod, as `connote serve all`, with no Redis. values-small.yaml turns this on.
# That pod also gets the env, volumes and volumeMounts of extractor, predictor, debias and worker.
singlePod:
  enabled: false
  persistence: # The volume for jobs, prompts and LLM replies. With neither a size nor a claim, they end with the pod.
    size: 2Gi
    storageClass: ""
    existingClaim: ""

# Each names a key in a Secret of yours. No value ever holds a secret itself.
secrets:
  # With no name, these four are generated on install and kept through upgrades.
  apiKeys: {name: "", key: api-keys}
  serviceToken: {name: "", key: service-token}
  redisPassword: {name: "", key: redis-password} # Of the bundled Redis. It goes into a URL, so use letters and digits.
  llmApiKey: {name: "", key: llm-api-key} # Of the bundled vLLM server.
  # With no name, these are unused.
  redisUrl: {name: "", key: redis-url} # An external Redis, in place of the bundled one.
  jobsRedisUrl: {name: "", key: jobs-redis-url} # Another for jobs and prompts, if that one evicts any key.
  huggingFaceToken: {name: "", key: token}

shutdown:
  delaySeconds: 5 # For traffic to move away. The inner services add the gateway's drain to this.
  drainSeconds: 20 # For open requests to finish.

# Every workload starts from these, and may override any of them.
defaults:
  replicas: 2 # Unused under an autoscaler.
  image: "" # A whole reference, such as one with a digest, in place of the one that `image` makes.
  env: # NAME: value, or NAME: {secretKeyRef: {name, key}} and the like. docs/cli.md lists the settings.
    CONNOTE_HOST: 0.0.0.0
  resources:
    requests: {cpu: 100m, memory: 192Mi}
    limits: {memory: 512Mi}
  autoscaling:
    mode: none # none, hpa (on CPU) or keda (on queue depth)
    minReplicas: 2
    maxReplicas: 8
    cpuPercent: 70
    queueDepth: 32 # For each replica. The gateway and debias have no queue, and count open requests.
  rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  disruptionBudget: {enabled: true, maxUnavailable: 1}
  spread: # Topology keys, each with ScheduleAnyway or DoNotSchedule.
    kubernetes.io/hostname: ScheduleAnyway
    topology.kubernetes.io/zone: ScheduleAnyway
  startupSeconds: 120
  sharedMemory: "" # The size of /dev/shm.
  nodeSelector: {}
  tolerations: []
  affinity: {}
  runtimeClassName: ""
  priorityClassName: ""
  podAnnotations: {}
  podLabels: {}
  volumes: []
  volumeMounts: []
  egress: [] # More NetworkPolicy rules, such as one to a trace collector.

gateway:
  allowUnauthenticated: false
  resources:
    limits: {memory: 1Gi}

extractor:
  # For any other LLM, set CONNOTE_EXTRACTOR in env, with either CONNOTE_LLM_URL and CONNOTE_LLM_MODEL, or
  # CONNOTE_LLM_ENDPOINT, which names one of debias.endpoints.
  useBundledLlm: false
  autoscaling: {queueDepth: 64}

predictor:
  backend: lite # lite, transformers or vllm. It also chooses the image.
  model:
    id: "" # A Hugging Face id, or a folder in a volume. By default, the embedded model.
    revision: ""
    dtype: auto
    offline: false # Use only what the cache already holds.
    merge: false # Merge the adapters once, into the cache, and serve that.
    verify: auto # Whether `helm test` compares its ratings with the 7B's published ones. auto does if this is the 7B.
  cache: # Mounted at /models. With neither a size nor a claim, downloads last only as long as the pod.
    size: ""
    storageClass: ""
    accessMode: ReadWriteOnce # Then there can be one replica, and it stops before its successor starts.
    existingClaim: ""
  autoscaling: {queueDepth: 256}

debias:
  enabled: true # With the worker.
  replicas: 1
  endpoints: "" # The TOML that names the LLMs that debiasing may call.

# It also gets the image, env, volumes and volumeMounts of debias.
worker:
  replicas: 1
  autoscaling: {minReplicas: 1, queueDepth: 1}
  resources:
    limits: {memory: 1Gi}

# A vLLM server for the LLM extractor and for debiasing, where it is the endpoint "bundled". It needs a GPU of its own.
llm:
  enabled: false
  replicas: 1
  image: vllm/vllm-openai:v0.32.0
  model: {id: Qwen/Qwen2.5-7B-Instruct, revision: "", offline: false}
  args: [--max-model-len=8192]
  cache: {size: 40Gi, storageClass: "", accessMode: ReadWriteOnce, existingClaim: ""}
  resources:
    requests: {cpu: "2", memory: 16Gi}
    limits: {memory: 32Gi, nvidia.com/gpu: 1}
  tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
  autoscaling: {minReplicas: 1}
  rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  startupSeconds: 3600
  sharedMemory: 2Gi

# Left out when secrets.redisUrl has a name, and under singlePod.
redis:
  image: redis:7.4.11-alpine
  maxMemory: 256mb # Keep it to half the memory limit, as Redis forks to rewrite its log.
  resources:
    requests: {cpu: 50m, memory: 320Mi}
    limits: {memory: 640Mi}
  persistence: {enabled: true, size: 2Gi, storageClass: ""}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

serviceAccountAnnotations: {}

networkPolicy:
  enabled: true
  gatewayFrom: [] # The peers that may call the gateway. With none listed, any may.
  monitoringFrom: # The peers that may scrape, when monitoring.serviceMonitor is on.
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  # The egress rules of the pods that must reach the Hub, an external Redis or an external LLM. {} allows anything.
  outside: [{}]

ingress:
  enabled: false # It needs secrets.apiKeys.name.
  className: ""
  host: ""
  tlsSecret: ""
  annotations:
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
    nginx.ingress.kubernetes.io/proxy-body-size: 9m # Above the gateway's limit, whose refusal says more.

monitoring:
  serviceMonitor: false # These two need the Prometheus Operator.
  alerts: false
  dashboard: false # A ConfigMap for Grafana's sidecar.
  labels: {} # What your Prometheus selects ServiceMonitors and rules by.
  interval: 15s
  prometheusUrl: "" # For KEDA.
