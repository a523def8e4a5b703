import { stringify } from 'yaml';
import { widgetCrd } from '../random/objects';

const configMap = (name: string, data: string, metadata = '') => `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-${name}
  ${metadata}
data:
  ${data.replaceAll('\n', '\n  ')}
`;
const hook = (event: string) => configMap(event, 'a: b', `annotations: { helm.sh/hook: ${event} }`);
const chart = (name: string, rest = {}) => stringify({ apiVersion: 'v2', name, version: '1.0.0', ...rest });

/** A chart that shows what it was given, and installs whatever its value `extra` holds. */
export const MIRROR = {
  'charts/mirror/Chart.yaml': chart('mirror', {
    appVersion: '2.0',
    dependencies: [{ name: 'part', version: '1.x', repository: 'file://../part', condition: 'part.enabled' }],
  }),
  'charts/mirror/values.yaml': stringify({ a: { b: 'own', c: [1, 2] }, b: 'own', part: { enabled: false } }),
  'charts/mirror/values-large.yaml': stringify({ a: { c: 'large' }, c: 3, part: { enabled: false } }),
  'charts/mirror/values.schema.json': JSON.stringify({ properties: { count: { type: 'integer' } } }),
  'charts/mirror/templates/main.tpl': configMap(
    'main',
    `values: {{ toJson .Values | quote }}
release: {{ list .Release.Name .Release.Namespace .Release.Service .Release.IsInstall .Release.Revision | toJson | quote }}
chart: {{ list .Chart.Name .Chart.AppVersion | toJson | quote }}
kubernetes: {{ .Capabilities.KubeVersion.Minor | quote }}
apis: {{ list (.Capabilities.APIVersions.Has "apps/v1/Deployment") (.Capabilities.APIVersions.Has "none.example.org/v1") | toJson | quote }}`,
    'labels: { app: mirror, shared: chart }',
  ),
  'charts/mirror/templates/extra.tpl': '{{ range .Values.extra }}\n---\n{{ tpl . $ }}\n{{ end }}\n',
  ...Object.fromEntries(
    ['pre-install', 'post-install', 'test'].map((event) => [`charts/mirror/templates/${event}.tpl`, hook(event)]),
  ),
  'charts/part/Chart.yaml': chart('part'),
  'charts/part/values.yaml': 'size: 1\n',
  'charts/part/templates/part.tpl': configMap('part', 'values: {{ toJson .Values | quote }}'),
  'charts/future/Chart.yaml': chart('future', { kubeVersion: '>=1.99.0-0' }),
  ...Object.fromEntries(
    ['made', 'skipped'].flatMap((name) => [
      [`charts/${name}/Chart.yaml`, chart(name)],
      [`charts/${name}/crds/crd.json`, JSON.stringify(widgetCrd(`${name}.example.org`))],
      [
        `charts/${name}/templates/seen.tpl`,
        configMap('seen', `has: {{ .Capabilities.APIVersions.Has "${name}.example.org/v1" | quote }}`),
      ],
    ]),
  ),
};
