{{- $gateway := (include "connote.workloads" . | fromJson).gateway }}
{{- $env := dict "CONNOTE_URL" (printf "http://%s-gateway:8000" (include "connote.name" .)) "KEYS" $gateway.env.CONNOTE_API_KEYS }}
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
          import os, re, sys
          import connote

          first_key = re.search(r"^[\s,]*([^\s,#][^\s,]*)", os.environ.get("KEYS", ""), re.MULTILINE)
          headers = {"Authorization": f"Bearer {first_key[1]}"} if first_key else {}
          with connote.Client(os.environ["CONNOTE_URL"], headers=headers) as client:
              profile = client.profile("A person with a firm jaw and long hair.", lookup=False)
          print(profile.model_dump_json())
          sys.exit(0 if profile.attributes else "no attribute was found")
      {{- include "connote.container" (list . (set (pick $gateway "image" "resources") "env" $env)) | nindent 6 }}
