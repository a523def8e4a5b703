import * as fs from 'node:fs';
import * as path from 'node:path';
import { hasErrors } from '../../../src/core/finding';
import { validate } from '../../../src/commands/validate/validate';
import { PROJECT, corpus, tempDir } from '../../support/files';

// In this project, the imports of its example would judge ClusterIssuers.
beforeAll(() => process.chdir(corpus()));
afterAll(() => process.chdir(PROJECT));

test('validate() gives each recorded document the verdict of the API server', () => {
  const { cases } = JSON.parse(fs.readFileSync(corpus('cases', 'apiserver-verdicts.json'), 'utf8')) as {
    cases: { file: string; doc: number; apiserver: string }[];
  };
  const texts = cases.map(({ file, doc }) => {
    const documents = fs.readFileSync(corpus('cases', file), 'utf8').split(/^---.*$/m);
    // Istio notes the error that it expects in the document itself.
    return documents.filter((text) => /^\s*[^\s#]/m.test(text))[doc]!.replace(/^_err:.*\n( +.*\n)*/m, '');
  });
  const folder = tempDir(Object.fromEntries(texts.map((text, index) => [`${index}.yaml`, text])));
  const crds = ['gateway-api', 'istio', 'flux-2.9', 'sealed-secrets'].map((name) => corpus('crds', name));
  const { findings } = validate(
    texts.map((_, index) => path.join(folder, `${index}.yaml`)),
    { crds, rules: {} },
  );

  const disagreements = cases.flatMap((recorded, index) => {
    const own = findings.filter(({ file = '' }) => path.basename(file) === `${index}.yaml`);
    return hasErrors(own) === (recorded.apiserver === 'valid') ? { ...recorded, own } : [];
  });
  expect(cases).toHaveLength(278);
  // The server is never sent this one as it is: Flux decrypts it first.
  expect(disagreements).toMatchObject([{ name: 'sops-secret', apiserver: 'invalid', own: [] }]);
});

test('every CRD of the corpus, all of which the server accepts, has no error', () => {
  const { findings, objects } = validate([corpus('crds')], { rules: {} });
  expect(objects).toBeGreaterThan(100);
  expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
});

// These files are valid only after kustomize has built them, or under CRDs that the repository patches.
test.each([
  ['flux2-kustomize-helm-example', [], /^$/],
  ['flux2-multi-tenancy', ['flux-2.0'], /^$/],
  ['aws-flux-eks-gitops-config', ['flux-2.0'], /^$/],
  ['onedr0p-home-ops', ['flux-2.9'], /^metadata\.name is "_"/],
  ['onedr0p-home-ops-2023', ['flux-2.0'], /not "Terraform"/],
  ['equinor-radix-flux', [], /is required/],
])('the files of %s have no errors but the known ones', (name, crds, known) => {
  const { findings, objects } = validate([corpus('repos', name)], {
    crds: crds.map((x) => corpus('crds', x)),
    rules: {},
  });
  expect(objects).toBeGreaterThan(10);
  expect(findings.filter(({ severity, message }) => severity === 'error' && !known.test(message))).toEqual([]);
});
