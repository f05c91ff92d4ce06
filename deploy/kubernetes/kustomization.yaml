apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# It must be one of those in which Agones runs game servers.
namespace: default
resources:
  - lobby.yaml
  - fleet.yaml
images:
  - name: sametick
    newName: registry.example/sametick
    newTag: "1"
