apiVersion: v1
kind: ServiceAccount
{{ include "metadata" . }}
---
apiVersion: v1
kind: ConfigMap
{{ include "metadata" . }}
data: {{ toJson .Values.settings }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "metadata" . }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "selector" . | nindent 8 }}
    spec:
      serviceAccountName: {{ .Release.Name }}
      containers:
        - name: main
          image: {{ .Values.image.repository }}:{{ .Values.image.tag }}
          ports: [{ name: http, containerPort: {{ .Values.port }} }]
          envFrom: [{ configMapRef: { name: {{ .Release.Name }} } }]
          resources: {{ toJson .Values.resources }}
---
apiVersion: v1
kind: Service
{{ include "metadata" . }}
spec:
  selector: {{- include "selector" . | nindent 4 }}
  ports: [{ name: http, port: 80, targetPort: http }]
{{- with .Values.host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
{{ include "metadata" $ }}
spec:
  rules:
    - host: {{ . }}
      http:
        paths:
          - { path: /, pathType: Prefix, backend: { service: { name: {{ $.Release.Name }}, port: { name: http } } } }
{{- end }}
