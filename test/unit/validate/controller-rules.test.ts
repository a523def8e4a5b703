import { controllerRules } from '../../../src/analysis/rules';
import { brief, findingsOf, flux, manifest, wordsOf } from './objects';

const check = (...objects: object[]) => findingsOf(controllerRules, objects);

const secretRef = { name: 'auth' };
const secret = (keys: string[], metadata?: object, kind = 'Secret') => ({
  apiVersion: 'v1',
  kind,
  metadata: { name: 'auth', namespace: 'shop', ...metadata },
  data: Object.fromEntries(keys.map((key) => [key, 'aHVudGVyMg=='])),
});
const git = (spec: object) => flux('GitRepository', { url: 'https://example.org/a', ref: { branch: 'main' }, ...spec });
const ssh = (spec?: object) => git({ url: 'ssh://git@example.org:22/a', secretRef, ...spec });
const oci = (spec: object) => flux('OCIRepository', { url: 'oci://example.org:5000/a', ...spec });
const charts = (spec: object) => flux('HelmRepository', spec);
const release = (spec: object, name?: string, namespace?: string) => flux('HelmRelease', spec, name, namespace);
const chart = (spec: object, kind = 'HelmRepository') => ({
  chart: { spec: { chart: 'app', sourceRef: { kind, name: 'app', namespace: 'shop' }, ...spec } },
});
const layer = (spec: object, name?: string) => flux('Kustomization', spec, name);
const policy = (spec: object) => flux('ImagePolicy', { policy: { numerical: {} }, ...spec });
const automation = (spec?: object) => flux('ImageUpdateAutomation', { sourceRef: { name: 'app' }, git: spec });
const provider = (type: string, spec?: object) => flux('Provider', { type, address: 'https://example.org', ...spec });
const receiver = (resource: object, spec?: object) => flux('Receiver', { resources: [resource], ...spec });
const generator = (aliases: string[], ...artifacts: object[]) =>
  flux('ArtifactGenerator', { sources: aliases.map((alias) => ({ alias })), artifacts });
const controller = (...args: string[]) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'kustomize-controller', namespace: 'flux-system' },
  spec: { template: { spec: { containers: [{ args }] } } },
});
const health = { apiVersion: 'example.org/v1', kind: 'Widget', current: 'status.ready' };
const web = { kind: 'Deployment', name: 'web' };
const HASH = '0123abcd'.repeat(8);
const pod = (container: object, volumes: object[] = []) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'web', namespace: 'shop' },
  spec: { containers: [container], volumes },
});
const reader = (more?: object) =>
  pod({ env: [{ valueFrom: { secretKeyRef: { name: 'auth', key: 'token', ...more } } }] });
const external = (template?: object, target?: object, name = 'auth') => ({
  apiVersion: 'external-secrets.io/v1',
  kind: 'ExternalSecret',
  metadata: { name, namespace: 'shop' },
  spec: { target: { template: { data: { TOKEN: '{{ .token }}' }, ...template }, ...target } },
});
const fetching = (secretKey: string, template?: object, version = 'v1') =>
  beside(
    `external-secrets.io/${version}`,
    'ExternalSecret',
    { spec: { data: [{ secretKey }], target: { template } } },
    'auth',
  );
const beside = (apiVersion: string, kind: string, more: object, name = 'other') => ({
  apiVersion,
  kind,
  metadata: { name, ...(!kind.startsWith('Cluster') && { namespace: 'shop' }) },
  ...more,
});
const rights = (rule: object, scope = '', namespace = 'shop') => [
  beside('rbac.authorization.k8s.io/v1', `${scope}Role`, {
    rules: [{ apiGroups: [''], resources: ['secrets'], ...rule }],
  }),
  beside('rbac.authorization.k8s.io/v1', `${scope}RoleBinding`, {
    roleRef: { kind: `${scope}Role`, name: 'other' },
    subjects: [{ kind: 'ServiceAccount', name: 'filler', namespace }],
  }),
];
const generated = layer({ sourceRef: { kind: 'ExternalArtifact' } });

// prettier-ignore
const FAULTS: [finding: string, says: string, ...objects: object[]][] = [
  ['error invalid-version-range spec.chart.spec.version', '"*" for the newest', release(chart({ version: 'latest' }))],
  ['error invalid-version-range spec.ref.semver', '">=1 && <2"', git({ ref: { semver: '>=1 && <2' } })],
  ['error invalid-version-range spec.policy.semver.range', 'no version', policy({ policy: { semver: { range: '1.2.3.4' } } })],
  ['error invalid-pattern spec.filterTags.pattern', 'look-around', policy({ filterTags: { pattern: '^(?!dev)' } })],
  ['error invalid-pattern spec.exclusionList[1]', 'not a regular expression', flux('Alert', { exclusionList: ['a', '*.sig'] })],
  ['error invalid-pattern spec.ref.semverFilter', 'RE2', oci({ ref: { semver: '*', semverFilter: '(' } })],
  ['error invalid-expression spec.dependsOn[0].readyExpr', 'not valid CEL', release({ dependsOn: [{ readyExpr: 'dep.a = 1' }] })],
  ['error invalid-expression spec.healthCheckExprs[0].failed', 'column', layer({ wait: true, healthCheckExprs: [{ ...health, failed: 'a(' }] })],
  ['error invalid-expression spec.resourceFilter', 'not valid CEL', receiver({}, { resourceFilter: 'a and b' })],
  ['error invalid-health-check spec.healthChecks[0]', 'no namespace', layer({ healthChecks: [web] })],
  ['error invalid-health-check spec.healthChecks[0]', 'helm.toolkit.fluxcd.io/v2', layer({ healthChecks: [{ kind: 'HelmRelease', name: 'a', namespace: 'a' }] })],
  ['error invalid-health-check spec.healthCheckExprs[1]', 'Widget.example.org a second time', release({ healthCheckExprs: [health, { ...health, apiVersion: 'example.org/v2' }] })],
  ['warning ignored-health-check spec.healthChecks', 'wait is true', layer({ wait: true, healthChecks: [web] })],
  ['warning ignored-health-check spec.healthCheckExprs', 'nothing is waited for', layer({ healthCheckExprs: [health] })],
  ['warning ignored-ref spec.ref.semver', 'spec.ref.tag comes first', git({ ref: { tag: 'v1', semver: 'latest' } })],
  ['warning ignored-ref spec.ref.tag', 'spec.ref.semver comes first', oci({ ref: { tag: 'v1', semver: '1.x' } })],
  ['warning implicit-branch spec.ref', 'master', git({ ref: {} })],
  ['error unverifiable-source spec.verify.mode', 'names no tag', git({ verify: { mode: 'TagAndHEAD' } })],
  ['warning unverifiable-source spec.chart.spec.verify', 'type oci', release(chart({ verify: {} })), charts({ url: 'https://example.org' })],
  ['error invalid-source-url spec.url', 'ssh://git@host/', ssh({ url: 'git@example.org:owner/a' })],
  ['error invalid-source-url spec.url', '"/" after the host', ssh({ url: 'ssh://git@example.org:owner/a' })],
  ['error invalid-source-url spec.url', 'holds a tag', oci({ url: 'oci://example.org:5000/a:1' })],
  ['error invalid-source-url spec.url', 'holds a digest', oci({ url: 'oci://example.org/a@sha256:00' })],
  ['error invalid-source-url spec.url', 'lower-case', oci({ url: 'oci://example.org/Owner/a' })],
  ['error invalid-source-url spec.url', 'Add type: oci', charts({ url: 'oci://example.org' })],
  ['error invalid-source-url spec.url', 'HTTP', charts({ type: 'oci', url: 'https://example.org' }), release(chart({}))],
  ['warning invalid-source-url spec.url', 'HTTP', charts({ type: 'oci', url: 'https://example.org' })],
  ['error invalid-source-url spec.endpoint', 'spec.insecure', flux('Bucket', { endpoint: 'https://example.org' })],
  ['error invalid-source-url spec.endpoint', 'whole URL', flux('Bucket', { provider: 'azure', endpoint: 'example.org' })],
  ['error invalid-source-url spec.image', 'scheme', flux('ImageRepository', { image: 'oci://example.org/a' })],
  ['error invalid-source-url spec.image', 'holds a tag', flux('ImageRepository', { image: 'nginx:1' })],
  ['error invalid-chart-name spec.chart.spec.chart', 'GitRepository', release(chart({ chart: './charts/app' }))],
  ['error invalid-chart-name spec.chart', 'lower-case', flux('HelmChart', chart({ chart: 'My_App' }).chart.spec)],
  ['warning ignored-chart-version spec.chart.spec.version', 'pin the source', release(chart({ chart: './a', version: 'latest' }, 'GitRepository'))],
  ['error name-too-long metadata.name', '64 characters', layer({}, 'a'.repeat(64))],
  ['error name-too-long metadata.name', '64 characters', release({}, 'a'.repeat(64))],
  ['error invalid-release-name spec.releaseName', '"My_App"', release({ releaseName: 'My_App' })],
  ['error invalid-release-name metadata.name', 'Set spec.releaseName', release({}, `${'a'.repeat(39)}.${'b'.repeat(20)}`)],
  ['error helm-chart-collision metadata.name', 'shop/a-b-c', release(chart({}), 'c', 'a-b'), release(chart({}), 'b-c', 'a')],
  ['error helm-chart-collision metadata.name', 'declared too', release(chart({})), flux('HelmChart', {}, 'shop-app')],
  ['error invalid-image-policy spec.policy', 'needs one of', policy({ policy: {} })],
  ['warning invalid-image-policy spec.policy.numerical', 'alphabetical comes first', policy({ policy: { numerical: {}, alphabetical: {} } })],
  ['warning invalid-image-policy spec.filterTags.extract', 'Did you mean "time"?', policy({ filterTags: { pattern: '(?P<time>\\d+)', extract: '$tiem' } })],
  ['error invalid-image-automation spec.git', 'needs spec.git', automation()],
  ['error invalid-image-automation spec.git', 'no branch', automation({}), git({ ref: { name: 'refs/heads/main' } })],
  ['error invalid-image-automation spec.git', 'no branch', automation({ checkout: { ref: { tag: 'v1' } } }), git({})],
  ['error invalid-image-automation spec.git.commit.messageTemplate', '.Updated', automation({ commit: { messageTemplate: '{{range .Updated.Images}}{{end}}' } })],
  ['error incomplete-provider spec.address', 'no address', flux('Provider', { type: 'slack' })],
  ['error incomplete-provider spec.address', 'Secret shop/auth', flux('Provider', { type: 'slack', secretRef }), secret(['url'])],
  ['error incomplete-provider spec.secretRef', 'needs credentials', provider('github')],
  ['error incomplete-provider spec.channel', 'needs spec.channel', flux('Provider', { type: 'telegram', secretRef })],
  ['error incomplete-provider spec.channel', 'channel/topic', provider('zulip', { channel: 'ops' })],
  ['warning incomplete-provider spec.channel', 'recipient', provider('pagerduty')],
  ['error invalid-receiver-resource spec.resources[0]', 'kustomize.toolkit.fluxcd.io/v1', receiver({ kind: 'Kustomization', name: 'a' })],
  ['error invalid-receiver-resource spec.resources[0]', 'matchLabels', receiver({ kind: 'GitRepository', name: '*' })],
  ['error invalid-artifact-generator spec.sources[1].alias', 'repeats "a"', generator(['a', 'a'])],
  ['error invalid-artifact-generator spec.artifacts[1].name', 'repeats "x"', generator(['a'], { name: 'x' }, { name: 'x' })],
  ['error invalid-artifact-generator spec.artifacts[0].copy[0].from', 'Did you mean "repo"?', generator(['repo'], { copy: [{ from: '@rpeo/**' }] })],
  ['error git-credentials spec.secretRef', 'needs spec.secretRef', ssh({ secretRef: undefined })],
  ['error git-credentials spec.secretRef', 'needs known_hosts in Secret shop/auth', ssh(), secret(['identity'])],
  ['error git-credentials spec.secretRef', 'no username', git({ secretRef }), secret(['password'])],
  ['error git-credentials spec.secretRef', 'bearerToken', git({ secretRef }), secret(['username', 'password', 'bearerToken'])],
  ['error git-credentials spec.secretRef', 'must be github', git({ secretRef }), secret(['githubAppID'])],
  ['error git-credentials spec.secretRef', 'no githubAppID', git({ secretRef, provider: 'github' }), secret(['username'])],
  ['error missing-key spec.secretRef', '"token"', receiver({}, { secretRef }), secret(['secret'])],
  ['error missing-key spec.secretRef', 'It has "secretKey"', flux('Bucket', { secretRef }), secret(['accesskey', 'secretKey'])],
  ['error missing-key spec.certSecretRef', '"tls.key"', oci({ certSecretRef: secretRef }), secret(['tls.crt'])],
  ['error missing-key spec.kubeConfig.secretRef', '"value" or "value.yaml"', layer({ kubeConfig: { secretRef } }), secret(['config'])],
  ['error missing-key spec.valuesFrom[0]', 'It has "values.yml"', release({ valuesFrom: [{ kind: 'ConfigMap', name: 'auth' }] }), secret(['values.yml'], {}, 'ConfigMap')],
  ['error missing-key spec.containers[0].env[0].valueFrom.secretKeyRef', 'It has "Token"', reader(), secret(['Token'])],
  ['error missing-key spec.containers[0].env[0].valueFrom.secretKeyRef', 'the Secret of ExternalSecret', reader(), external()],
  ['error missing-key spec.containers[0].env[0].valueFrom.secretKeyRef', '"token"', reader(), secret(['a']), ...rights({ verbs: ['get'] })],
  ['error missing-key spec.containers[0].env[0].valueFrom.secretKeyRef', '"token"', reader(), secret(['a']), ...rights({ verbs: ['patch'], resourceNames: ['b'] })],
  ['error missing-key spec.containers[0].env[0].valueFrom.secretKeyRef', '"token"', reader(), secret(['a']), ...rights({ verbs: ['*'] }, 'Cluster', 'elsewhere')],
  ['error missing-key spec.containers[0].env[0].valueFrom.secretKeyRef', '"token"', reader(), secret(['a']), beside('example.org/v1', 'Backup', { spec: { claim: 'auth', output: 'b' } }, 'auth')],
  ['warning missing-key spec.containers[0].env[0].valueFrom.secretKeyRef', 'may add the key', reader(), secret(['a']), ...rights({ verbs: ['patch'], resourceNames: ['auth'] })],
  ['warning missing-key spec.containers[0].env[0].valueFrom.secretKeyRef', 'may add the key', reader(), secret(['a']), ...rights({ verbs: ['update'] }, 'Cluster')],
  ['warning missing-key spec.containers[0].env[0].valueFrom.secretKeyRef', 'may add the key', reader(), secret(['a']), release({ values: { tls: { secret: 'auth' } } })],
  ['error missing-key spec.containers[0].env[0].valueFrom.secretKeyRef', '"token"', reader(), secret(['a']), release({ values: { fullnameOverride: 'auth', envFrom: [{ secretRef }] } })],
  ['error missing-key spec.containers[0].env[0].valueFrom.secretKeyRef', 'It has "Token"', reader(), fetching('Token')],
  ['error missing-key spec.target.template.data.url', 'Did you mean "user"?', fetching('user', { data: { url: '{{ .user }}:{{ .usr | upper }}' } })],
  ['warning missing-key spec.target.template.data.url', 'no value', fetching('user', { data: { url: '{{.token}}' } }, 'v1beta1')],
  ['error missing-key spec.volumes[0].configMap.items[1]', '"b"', pod({ volumeMounts: [{ name: 'a' }] }, [{ name: 'a', configMap: { name: 'auth', items: [{ key: 'a' }, { key: 'b' }] } }]), secret(['a'], {}, 'ConfigMap')],
  ['error missing-key spec.secretRef', '"token"', receiver({}, { secretRef }), external({}, { name: 'auth' }, 'hook')],
  ['error invalid-ref spec.ref.digest', 'sha256:', oci({ ref: { digest: HASH, tag: '1.0.0' } })],
  ['warning chart-layer spec', 'layerSelector', release({ chartRef: { kind: 'OCIRepository', name: 'app' } }), oci({ ref: { tag: '1.0.0' } })],
  ['warning feature-gate-off spec.sourceRef.kind', 'ExternalArtifact=true', generated, controller('--log-level=info')],
];

test.each(FAULTS)('%s: %s', (finding, says, ...objects) => {
  const findings = check(...objects);
  expect(brief(findings)).toEqual([finding]);
  expect(wordsOf(findings[0]!)).toContain(says);
  expect(wordsOf(findings[0]!)).not.toContain('aHVudGVyMg');
});

// prettier-ignore
const SOUND: [title: string, ...objects: object[]][] = [
  ["a range in Go's syntax", release(chart({ version: '>=1.2.0-0, != 1.3.x || 2 - 3' }))],
  ['a commit with its branch, and a digest with its tag', git({ ref: { commit: 'a', branch: 'b' } }), oci({ ref: { digest: `sha256:${HASH}`, tag: 'b' } })],
  ['a pattern with flags and named groups', policy({ filterTags: { pattern: '(?i)^(?P<ts>\\d+)-(a)', extract: '$ts-$2$$x' } })],
  ['CEL with optional fields and macros', layer({ dependsOn: [{ readyExpr: "dep.?status.conditions.orValue([]).all(c, c.type != 'A')" }] })],
  ['health checks on cluster-scoped and unknown kinds', layer({ healthChecks: [{ apiVersion: 'v1', kind: 'Namespace' }, { apiVersion: 'example.org/v1', kind: 'Widget' }] })],
  ['a tag to verify by its full name', git({ verify: { mode: 'Tag' }, ref: { name: 'refs/tags/v1' } })],
  ['a registry with a port', flux('ImageRepository', { image: 'localhost:5000/a' }), flux('Bucket', { endpoint: 'example.org:9000' })],
  ['a name of 63 characters', release({ targetNamespace: 'shop' }, 'a'.repeat(63))],
  ['alike names whose sources are in different namespaces', release(chart({}), 'c', 'a-b'), release(chart({ sourceRef: { kind: 'HelmRepository' } }), 'b-c', 'a')],
  ['a branch taken from the source', automation({ commit: { messageTemplate: 'Not .Updated {{ .Values.Updated }}' } }), git({})],
  ['a Secret that is not in view', ssh(), flux('Provider', { type: 'gitlab', secretRef })],
  ['a Secret that a replicator fills', ssh(), secret(['a'], { annotations: { 'replicator.example.org/replicate-from': 'a/b' } })],
  ['a key that a Pod finds', reader(), external({ data: { token: 'a' } })],
  ['a key that is fetched, beside a template that merges', reader(), fetching('token', { mergePolicy: 'Merge', data: { a: '{{ .token }}' } })],
  ['a template that changes its dot', fetching('json', { data: { a: '{{ with fromJson .json }}{{ .user }}{{ end }}' } })],
  ['a key that is optional', reader({ optional: true }), secret(['a'])],
  ['a template that is merged with what was fetched', reader(), external({ mergePolicy: 'Merge' })],
  ['a template with parts from elsewhere', reader(), external({ templateFrom: [{ literal: 'a' }] })],
  ['a template whose keys are templates', reader(), external({ data: { '{{ .name }}': 'a' } })],
  ['a Secret that an ExternalSecret adds to', reader(), secret(['a']), external({}, { creationPolicy: 'Merge' })],
  ['an ExternalSecret that adds to a Secret from elsewhere', reader(), external({}, { creationPolicy: 'Merge' })],
  ['a key whose being optional is a variable', reader({ optional: '${OPTIONAL}' }), secret(['a'])],
  ['an ExternalSecret that fetches all keys', reader(), beside('external-secrets.io/v1', 'ExternalSecret', { spec: { dataFrom: [{}] } }, 'auth')],
  ['an ExternalSecret that makes another kind', reader(), external({}, { manifest: { apiVersion: 'v1', kind: 'ConfigMap' } })],
  ['a template that a generator adds to', reader(), external({ metadata: { annotations: { 'example.org/autogenerate': 'token' } } })],
  ['a Secret that Flux only seeds', reader(), secret(['a'], { annotations: { 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' } })],
  ['a Secret that cert-manager adds to', reader(), secret(['a']), beside('cert-manager.io/v1', 'Certificate', { spec: { secretName: 'auth' } })],
  ['a Secret that an unknown operator is pointed at', reader(), secret(['a']), beside('example.org/v1', 'Database', { spec: { output: 'auth' } })],
  ['a Secret that a ClusterExternalSecret adds to', reader(), secret(['a']), beside('external-secrets.io/v1', 'ClusterExternalSecret', {}, 'auth')],
  ['an empty Secret', ssh(), secret([])],
  ['a user in the URL', git({ url: 'https://me@example.org/a', secretRef }), secret(['password'])],
  ['optional values', release({ valuesFrom: [{ kind: 'Secret', name: 'auth', optional: true }] }), secret(['a'])],
  ['a gate that is on', generated, controller('--feature-gates=A=true,ExternalArtifact=true')],
  ['a controller that is not in view', generated],
  ['variables', release({ ...chart({ chart: '${CHART}', version: '${VERSION}' }), releaseName: '${NAME}' }), oci({ url: 'oci://${HOST}/${PATH}' })],
  ['a field that is not known offline', manifest(git({ ref: { semver: 'unknown' } }), { unknown: [['spec', 'ref', 'semver']] })],
];

test.each(SOUND)('%s is sound', (_title, ...objects) => {
  expect(check(...objects)).toEqual([]);
});

test('every rule has a case above', () => {
  const covered = new Set(FAULTS.map(([finding]) => finding.split(' ')[1]));
  // These need a whole cluster: see versions/controllers.test.ts.
  const others = ['missing-controller', 'unknown-feature-gate', 'unwatched-object', 'version-mismatch'];
  expect(controllerRules.map(({ id }) => id).filter((id) => !covered.has(id))).toEqual(others);
});

test('a value of the wrong type at any depth breaks no rule', () => {
  const withJunk = (value: any, junk: unknown, depth: number): unknown => {
    if (depth === 0) return junk;
    if (typeof value !== 'object' || value === null) return value;
    const entries = Object.entries(value).map(([key, child]) => [key, withJunk(child, junk, depth - 1)]);
    return Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
  };
  const objects: any[] = FAULTS.flatMap(([, , ...bodies]) => bodies);
  for (const junk of [null, 7, 'text', [null], { a: [] }]) {
    for (let depth = 0; depth < 6; depth++) {
      expect(() =>
        check(...objects.map((body) => ({ ...body, spec: withJunk(body.spec, junk, depth) }))),
      ).not.toThrow();
    }
  }
});

test('a Receiver needs no apiVersion for an ArtifactGenerator', () => {
  expect(check(receiver({ kind: 'ArtifactGenerator', name: 'a' }))).toEqual([]);
});
