import { helmValues } from '../../../../src/analysis/rules/helm/helm-values';
import { unreadValue } from '../../../../src/analysis/rules/helm/unread-value';
import { runRules } from '../../../../src/analysis/rules/run';
import { looseObjects, type PreparedChart } from '../../../../src/core/fleet';
import type { JsonObject } from '../../../../src/core/json';
import { manifestOf } from '../../../../src/core/manifest';
import { NO_ORIGIN } from '../../../../src/core/origin';
import { Catalog } from '../../../../src/kubernetes/catalog';
import { chartOf } from '../../../support/chart-model';

interface More extends Partial<PreparedChart> {
  readonly spec?: JsonObject;
  readonly others?: readonly JsonObject[];
}

function check(
  files: Record<string, string>,
  values: JsonObject,
  { spec = { values }, others = [], ...more }: More = {},
) {
  const body = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', metadata: { name: 'a' }, spec };
  const objects = [body, ...others].map((each) => manifestOf(each, NO_ORIGIN));
  const prepared = { chart: chartOf(files), key: '', values, unknown: [], isOpen: false, ...more };
  const cluster = { ...looseObjects(objects), charts: new Map([[objects[0]!.key, prepared]]) };
  return runRules([helmValues, unreadValue], cluster, { catalog: new Catalog([]) });
}

const unread = (...args: Parameters<typeof check>) =>
  check(...args).map(({ field }) => field?.replace('spec.values.', ''));

it('reads a template that has a byte which is not UTF-8, as Helm does', () => {
  const files = new Map([
    ...chartOf({}).files(),
    ['templates/a.yaml', Buffer.from('# \xe9\n{{ .Values.a }}', 'latin1')],
  ]);
  expect(unread({}, { a: 1, z: 2 }, { chart: { ...chartOf({}), files: () => files } })).toEqual(['z']);
});

describe('what a template reads', () => {
  const values = { a: { b: 1, c: 2 }, z: 3 };

  it.each([
    '{{ .Values.a.b }}',
    '{{- $.Values.a.b -}}',
    '{{/* .Values.z }} */}}{{ (.Values.a).b | quote }} .Values.z',
    '{{ printf "}} %s" .Values.a.b }}',
    '{{ with .Values.a }}{{ .b }}{{ end }}',
    '{{ with .Values.x }}{{ .z }}{{ else with $v := .Values.a }}{{ $v.b }}{{ end }}',
    '{{ with .Values.x }}{{ else }}{{ .Values.a.b }}{{ end }}',
    '{{ if and .Values.a (not (empty .Values.a)) }}{{ .Values.a.b }}{{ end }}',
    '{{ index .Values "a" "b" }}',
    '{{ get (.Values.a | default dict) `b` }}',
    '{{ dig "a" "b" 0 .Values }}',
    '{{ if hasKey .Values.a "b" }}{{ end }}',
    '{{ $v := .Values.x }}{{ if true }}{{ $v = .Values.a }}{{ end }}{{ $v.b }}',
    '{{ range $i, $v := list .Values.a }}{{ $v.b }}{{ end }}',
    '{{ define "t" }}{{ $.b }}{{ end }}{{ template "t" .Values.a }}',
    '{{ block "t" .Values.a }}{{ .b }}{{ end }}',
    '{{ include "t" (dict "root" $ "v" 1) }}{{ define "t" }}{{ .root.Values.a.b }}{{ .v }}{{ end }}',
    '{{ include "t" (list $ 1) }}{{ define "t" }}{{ (index . 0).Values.a.b }}{{ index . 1 }}{{ end }}',
    '{{ include (printf "t.%s" "x") .Values.a }}{{ define "t.x" }}{{ .b }}{{ end }}{{ define "u" }}{{ . }}{{ end }}',
    '{{ $d := dict }}{{ $e := $d }}{{ $_ := set $e "k" .Values.a }}{{ $d.k.b }}',
    '{{ with mustMergeOverwrite (deepCopy .Values.x) .Values.a }}{{ .b }}{{ end }}',
    '{{ define "t" }}{{ .b }}{{ include "t" .next }}{{ end }}{{ include "t" .Values.a }}',
    '{{ tpl "{{ .Values.a.b }}" . }}{{ .Values.a.x }}',
  ])('follows %s', (template) => {
    expect(unread({ 'templates/a.yaml': template }, values)).toEqual(['a.c', 'z']);
  });

  it.each([
    '{{ toYaml .Values.a }}',
    '{{ if .Values.a }}{{ end }}',
    '{{ .Values.a.b }}{{ range $k, $v := .Values.a }}{{ $k }}{{ end }}',
    '{{ .Values.a.b }}{{ index .Values.a .Release.Name }}',
    '{{ .Values.a.b }}{{ omit .Values.a "b" | toJson }}',
    '{{ .Values.a.b }}{{ dict "k" (list .Values.a) | toYaml }}',
    '{{ .Values.a.b }}{{ include "elsewhere" .Values.a }}',
    '{{ .Values.a.b }}{{ $_ := merge .Values.x .Values.a }}',
  ])('takes all of a map as read in %s', (template) => {
    expect(unread({ 'templates/a.yaml': template }, values)).toEqual(['z']);
  });

  it('says nothing when the whole context goes where it cannot be followed', () => {
    expect(unread({ 'templates/a.yaml': '{{ .Values.a.b }}{{ include "library.all" . }}' }, values)).toEqual([]);
  });

  it('looks into the items of lists and maps', () => {
    const files = { 'templates/a.yaml': '{{ range .Values.hosts }}{{ .name }}{{ end }}' };
    expect(unread(files, { hosts: [{ name: 'a' }, { nmae: 'b' }] })).toEqual(['hosts[1].nmae']);
    expect(unread(files, { hosts: { first: { name: 'a', port: 1 } } })).toEqual(['hosts.first.port']);
  });

  it('counts what text mentions only in a chart that runs tpl', () => {
    const given = { text: '{{ .Values.own }} {{ include "helper" . }}', own: 1, inFile: 2, helped: 3, z: 4 };
    const files = {
      'files/a.conf': '{{ .Values.inFile }}',
      'templates/_a.tpl': '{{ define "helper" }}{{ .Values.helped }}{{ end }}',
    };
    expect(unread({ ...files, 'templates/a.yaml': '{{ tpl .Values.text . }}' }, given)).toEqual(['z']);
    expect(unread({ ...files, 'templates/a.yaml': '{{ .Values.text }}' }, given)).toHaveLength(4);
  });
});

it('follows subcharts by alias, their conditions, globals and library charts', () => {
  const files = {
    'Chart.yaml': `{name: app, version: 1.0.0, dependencies: [
      {name: db, alias: store, condition: store.on, tags: [back]}, {name: lib}]}`,
    'templates/a.yaml': '{{ include "lib.name" . }}',
    'charts/lib/Chart.yaml': '{name: lib, version: 1.0.0, type: library}',
    'charts/lib/templates/_a.tpl': '{{ define "lib.name" }}{{ .Values.title }}{{ end }}',
    'charts/db/Chart.yaml': '{name: db, version: 1.0.0}',
    'charts/db/templates/a.yaml': '{{ .Values.size }}{{ .Values.global.registry }}',
  };
  const good = { title: 'a', tags: { back: true }, global: { registry: 'a', env: 'b' } };
  expect(unread(files, { ...good, store: { on: true, size: 1 } })).toEqual([]);
  expect(unread(files, { db: { size: 1 }, store: { title: 'b' }, global: { regisrty: 'c' } })).toEqual([
    'db',
    'store.title',
    'global.regisrty',
  ]);
});

it('leaves alone what the chart offers, what is empty, and what holds an anchor', () => {
  const files = { 'values.yaml': 'offered: 1', 'templates/a.yaml': '{{ .Values.one }}' };
  const values = { offered: 2, empty: { a: null }, 'x-base': { a: 1 }, base: { b: 2 }, one: { b: 2 } };
  expect(unread(files, values)).toEqual([]);
});

it.each([
  [{ service: { type: 'a' } }, 'Did you mean controller.service?'],
  [{ controller: { replicas: 2 } }, 'Did you mean replicas?'],
  [{ controller: { service: { tpye: 'a' } } }, 'Did you mean controller.service.type?'],
  [{ 'controller.service.type': 'a' }, 'Nest the keys: controller: { service: { type: … } }'],
  [{ app: { replicas: 2 } }, 'one level up, without app.'],
  [{ installCRDs: true }, 'release notes'],
])('names the likely place of %j', (values, hint) => {
  const files = {
    'values.yaml': '{replicas: 1, controller: {service: {type: ClusterIP}}}',
    'templates/a.yaml': '{{ .Values.replicas }}{{ .Values.controller.service.type }}',
  };
  expect(check(files, values)).toMatchObject([{ severity: 'warning', hint: expect.stringContaining(hint) }]);
});

it('points at the valuesFrom that holds a value', () => {
  const map = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'site' }, data: { 'values.yaml': 'z: 1' } };
  const spec = { valuesFrom: ['site', 'other'].map((name) => ({ kind: 'ConfigMap', name })) };
  expect(check({ 'templates/a.yaml': '{{ .Values.a }}' }, { z: 1 }, { spec, others: [map] })).toMatchObject([
    {
      field: 'spec.valuesFrom[0]',
      message: expect.stringContaining('app 1.0.0 never reads the value z from ConfigMap site'),
    },
  ]);
});

describe("the schema of the release's own chart", () => {
  const schema = { additionalProperties: false, required: ['a'], properties: { a: { type: 'integer' } } };
  const files = { 'values.schema.json': JSON.stringify(schema), 'templates/a.yaml': '{{ .Values.a }}' };
  const verdicts = (...args: [JsonObject, More?]) =>
    check(files, ...args).map(({ severity, rule }) => `${severity} ${rule}`);

  it('refuses a key once', () => expect(verdicts({ a: 1, z: 1 })).toEqual(['error helm-values']));

  it('does not blame what is not known', () => {
    expect(verdicts({})).toEqual(['error helm-values']);
    expect(verdicts({}, { isOpen: true })).toEqual([]);
    expect(verdicts({ a: '${A}' }, { unknown: [['a']] })).toEqual([]);
  });
});
