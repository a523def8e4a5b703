replicas: 1
image: { repository: example.com/web, tag: '1.0.0' }
port: 8080
host: ''
settings: {}
resources: { requests: { cpu: 10m, memory: 32Mi } }
