# For a cluster with an ingress controller, metrics-server, the Prometheus Operator and KEDA.
# Change the host and Prometheus's URL, and make the two Secrets that this names.
secrets:
  apiKeys: {name: connote-api-keys}

ingress:
  enabled: true
  host: connote.example.com
  tlsSecret: connote-tls

defaults:
  resources:
    requests: {cpu: 500m, memory: 256Mi}

gateway:
  autoscaling: {mode: hpa}
extractor:
  autoscaling: {mode: hpa}
predictor:
  autoscaling: {mode: keda}
debias:
  replicas: 2
worker:
  autoscaling: {mode: keda, maxReplicas: 4}

monitoring:
  serviceMonitor: true
  alerts: true
  dashboard: true
  prometheusUrl: http://prometheus-operated.monitoring:9090
