# readgate as the sidecar of an MCP server. The server listens only on the pod's localhost, so the one way
# to it is through the gate. Put in your two images, then:
#
#     kubectl create secret generic readgate --from-literal=agent-token="$(openssl rand -hex 32)"
#     kubectl apply --filename config/kubernetes.yaml
#
#     http://readgate:8080/mcp
#
# The SQLite ledger ends with the pod. To keep the record, add the key `ledger`, a postgres:// URL, to the secret.

apiVersion: v1
kind: ConfigMap
metadata:
  name: readgate
data:
  readgate.toml: |
    [auth.tokens]
    agent = "${AGENT_TOKEN}"

    [ledger]
    location = "${LEDGER:-/var/lib/readgate/ledger.db}"

    [targets.server]
    url = "http://127.0.0.1:3000/mcp"
---
apiVersion: v1
kind: Pod
metadata:
  name: readgate
  labels:
    app.kubernetes.io/name: readgate
spec:
  automountServiceAccountToken: false
  # Room for http.drain_seconds, and then for the server to stop.
  terminationGracePeriodSeconds: 40
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    seccompProfile:
      type: RuntimeDefault
  initContainers:
    # Here, with this restartPolicy (Kubernetes 1.29 or later), the server stops only after readgate has drained.
    - name: server
      restartPolicy: Always
      image: registry.example.com/your-mcp-server:1.0.0
      # However your server spells it. On 0.0.0.0, other pods could go around the gate.
      args: [--host, 127.0.0.1, --port, "3000"]
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop: [ALL]
  containers:
    - name: readgate
      image: registry.example.com/readgate:0.1.0
      env:
        - name: AGENT_TOKEN
          valueFrom:
            secretKeyRef: { name: readgate, key: agent-token }
        - name: LEDGER
          valueFrom:
            secretKeyRef: { name: readgate, key: ledger, optional: true }
      ports:
        - name: mcp
          containerPort: 8080
      livenessProbe:
        httpGet: { path: /healthz, port: mcp }
        timeoutSeconds: 5
      readinessProbe:
        httpGet: { path: /readyz, port: mcp }
        timeoutSeconds: 5
      resources:
        requests: { cpu: 50m, memory: 64Mi }
        limits: { memory: 512Mi }
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
      volumeMounts:
        - { name: config, mountPath: /etc/readgate, readOnly: true }
        - { name: state, mountPath: /var/lib/readgate }
  volumes:
    - name: config
      configMap:
        name: readgate
    - name: state
      emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: readgate
spec:
  selector:
    app.kubernetes.io/name: readgate
  ports:
    - name: mcp
      port: 8080
      targetPort: mcp
