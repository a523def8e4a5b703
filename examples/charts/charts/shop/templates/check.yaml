{{- if .Capabilities.APIVersions.Has "uptime.example.com/v1" }}
apiVersion: uptime.example.com/v1
kind: Check
metadata:
  name: {{ .Release.Name }}
spec:
  url: http://{{ .Release.Name }}.{{ .Release.Namespace }}/healthz
{{- end }}
