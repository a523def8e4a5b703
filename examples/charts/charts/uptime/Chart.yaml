apiVersion: v2
name: uptime
version: 0.1.0
