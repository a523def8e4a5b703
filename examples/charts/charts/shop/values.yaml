image: ghcr.io/stefanprodan/podinfo:6.9.2
replicas: 1
