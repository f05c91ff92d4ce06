apiVersion: apps/v1
kind: Deployment
metadata:
  name: sametick-lobby
spec:
  replicas: 2
  selector:
    matchLabels: {app: sametick-lobby}
  template:
    metadata:
      labels: {app: sametick-lobby}
    spec:
      automountServiceAccountToken: false
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: sametick-lobby}
      containers:
        - name: lobby
          image: sametick
          # --db and --bus come from the environment, since their URLs hold passwords.
          args:
            - lobby
            - --addr=:7700
            - --metrics-addr=:9090
            - --log-format=json
            - --agones-allocator=https://agones-allocator.agones-system.svc
            - --agones-cert=/agones/client/tls.crt
            - --agones-key=/agones/client/tls.key
            - --agones-ca=/agones/ca/tls-ca.crt
            - --agones-namespace=$(NAMESPACE)
            # For player hosts, name a TURN server that outlives these pods, and add turn-secret to the Secret.
            # - --ice-server=turn:turn.example:3478
            # - --ice-server=turn:turn.example:3478?transport=tcp
          env:
            - name: NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: SAMETICK_DB
              valueFrom: {secretKeyRef: {name: sametick, key: db}}
            - name: SAMETICK_BUS
              valueFrom: {secretKeyRef: {name: sametick, key: bus}}
            - name: SAMETICK_FLEET_SECRET
              valueFrom: {secretKeyRef: {name: sametick, key: fleet-secret}}
            - name: SAMETICK_ICE_SECRET
              valueFrom: {secretKeyRef: {name: sametick, key: turn-secret, optional: true}}
            - name: SAMETICK_OPERATORS
              valueFrom: {secretKeyRef: {name: sametick, key: operators, optional: true}}
          ports:
            - {name: http, containerPort: 7700}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
          # Not /healthz: a restart does not mend the database.
          livenessProbe:
            tcpSocket: {port: http}
            initialDelaySeconds: 30
          resources:
            requests: {cpu: 500m, memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: agones-client, mountPath: /agones/client, readOnly: true}
            - {name: agones-ca, mountPath: /agones/ca, readOnly: true}
      volumes:
        - name: agones-client
          secret: {secretName: allocator-client.default}
        - name: agones-ca
          secret: {secretName: allocator-tls-ca}
---
apiVersion: v1
kind: Service
metadata:
  name: sametick-lobby
spec:
  selector: {app: sametick-lobby}
  ports:
    - {name: http, port: 7700, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sametick-lobby
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: sametick-lobby}
