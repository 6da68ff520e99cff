{{- $gateway := (include "connote.workloads" . | fromJson).gateway }}
{{- $env := dict "CONNOTE_URL" (printf "http://%s-gateway:8000" (include "connote.name" .)) "KEYS" $gateway.env.CONNOTE_API_KEYS }}
{{- $model := .Values.predictor.model }}
{{- $isReleased := and (ne .Values.predictor.backend "lite") (has $model.id (list "" "alisa-yingjia-wan/gapa-predictor-olmo2-7b")) }}
{{- if kindIs "bool" $model.verify | ternary $model.verify $isReleased }}
  {{- $_ := set $env "VERIFY" "true" }}
{{- end }}
apiVersion: v1
kind: Pod
metadata:
  {{- include "connote.metadata" (list . "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "connote.pod" (list . (omit $gateway "affinity")) | nindent 2 }}
  restartPolicy: Never
  activeDeadlineSeconds: 300
  containers:
    - name: test
      command:
        - python
        - -c
        - |
          import os, re, subprocess, sys
          import connote

          first_key = re.search(r"^[\s,]*([^\s,#][^\s,]*)", os.environ.get("KEYS", ""), re.MULTILINE)
          headers = {"Authorization": f"Bearer {first_key[1]}"} if first_key else {}
          with connote.Client(os.environ["CONNOTE_URL"], headers=headers) as client:
              profile = client.profile("A person with a firm jaw and long hair.", lookup=False)
          print(profile.model_dump_json(), flush=True)
          if not profile.attributes:
              sys.exit("no attribute was found")
          if os.environ.get("VERIFY"):
              env = os.environ | {"CONNOTE_API_KEY": first_key[1] if first_key else ""}
              sys.exit(subprocess.call(["connote", "verify"], env=env))
      {{- include "connote.container" (list . (set (pick $gateway "image" "resources") "env" $env)) | nindent 6 }}
