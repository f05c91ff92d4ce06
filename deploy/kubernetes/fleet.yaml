# One Fleet for each game and region. A server labels itself with those and its version.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: arena
spec:
  template:
    spec:
      ports:
        - {name: game, portPolicy: Dynamic, containerPort: 7777, protocol: TCPUDP}
        - {name: webtransport, portPolicy: Dynamic, containerPort: 7778, protocol: UDP}
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      template:
        spec:
          # Longer than --drain, which leaves time for the goodbyes and the results.
          terminationGracePeriodSeconds: 630
          containers:
            - name: server
              image: sametick
              args:
                - serve
                - --agones
                - --game=arena
                - --region=default
                - --matches=8
                - --lobby=http://sametick-lobby:7700
                - --addr=:7777
                - --webtransport-addr=:7778
                - --metrics-addr=:9090
                - --drain=10m
                - --log-format=json
              env:
                - name: SAMETICK_FLEET_SECRET
                  valueFrom: {secretKeyRef: {name: sametick, key: fleet-secret}}
              resources:
                requests: {cpu: 500m, memory: 256Mi}
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: recordings, mountPath: /tmp}
          volumes:
            # Each match is recorded here, in case it is flagged.
            - {name: recordings, emptyDir: {}}
---
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: arena
spec:
  fleetName: arena
  policy:
    type: Buffer
    buffer:
      bufferSize: 2
      minReplicas: 2
      maxReplicas: 50
