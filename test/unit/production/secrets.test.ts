import type { JsonObject } from '../../../src/core/json';
import { ENCRYPTED, SOPS, check, inline, object, secret, summary } from './model';

const DECRYPTS = { decryption: { provider: 'sops' } };
const encrypted = secret({ stringData: { password: ENCRYPTED }, ...SOPS });
const base64 = (text: string): string => Buffer.from(text).toString('base64');

describe('undecrypted-secret', () => {
  test('names the file and the layer, although the parent decrypts', () => {
    expect(check({}, [encrypted])).toMatchObject([
      {
        rule: 'undecrypted-secret',
        severity: 'error',
        message: expect.stringMatching(/apps\/login.yaml .* layer apps /),
      },
    ]);
    expect(check(DECRYPTS, [encrypted])).toEqual([]);
  });

  test('a dropped `sops` block is an error even with decryption', () => {
    expect(summary(DECRYPTS, [secret({ stringData: { a: ENCRYPTED } })])).toEqual([
      'error undecrypted-secret stringData.a',
    ]);
  });

  test('ciphertext that something else may decrypt is no error', () => {
    const file = secret({ data: { file: base64(`a: ${ENCRYPTED}\nsops: {}\n`) } });
    expect(summary({}, [file])).toEqual(['warning undecrypted-secret data.file']);
    expect(summary({}, [object('example.com/v1', 'Vault', 'a', SOPS)])).toEqual(['warning undecrypted-secret']);
    expect(summary({}, [object('isindir.github.com/v1alpha3', 'SopsSecret', 'a', SOPS)])).toEqual([]);
  });
});

test('a target namespace breaks a file whose metadata is encrypted, and only such a file', () => {
  const whole = secret({ metadata: { name: ENCRYPTED, namespace: ENCRYPTED }, ...SOPS });
  expect(summary({ ...DECRYPTS, targetNamespace: 'shop' }, [whole, encrypted])).toEqual([
    'error sops-metadata metadata.namespace',
  ]);
  expect(summary({ ...DECRYPTS, commonMetadata: { labels: { a: 'b' } } }, [whole])).toEqual([]);
});

describe('plain-secret', () => {
  test.each<[JsonObject, string]>([
    [{ stringData: { note: 'hunter2' } }, 'stringData.note'],
    [{ data: { note: base64('hunter2') } }, 'data.note'],
    [{ data: { a: ENCRYPTED }, stringData: { added: 'hunter2' }, ...SOPS }, 'stringData.added'],
  ])('%j is refused without its value', (fields, field) => {
    const findings = check(DECRYPTS, [secret(fields)]);
    expect(findings).toMatchObject([{ rule: 'plain-secret', severity: 'error', field }]);
    expect(JSON.stringify(findings)).not.toMatch(/hunter2|aHVudGVyMg/);
  });

  test('a waiver lets it pass', () => {
    const waived = { ...secret({ stringData: { a: 'b' } }), waivers: [{ rule: 'plain-secret', reason: 'public' }] };
    expect(check({}, [waived])).toEqual([]);
  });

  test('empty data and values from another Secret expose nothing', () => {
    const spec = { postBuild: { substituteFrom: [{ kind: 'Secret', name: 'external' }] } };
    const stringData = { empty: '', password: '${PASSWORD}', url: 'postgres://app:${PASSWORD}@db' };
    expect(check(spec, [secret({}, 'bare'), secret({ data: {}, stringData })])).toEqual([]);
  });

  test('a value from an inline variable is committed all the same', () => {
    expect(summary(inline({ A: 'a' }), [secret({ stringData: { password: '${A}' } })])).toEqual([
      'error plain-secret stringData.password',
    ]);
  });

  test('in a repository only what looks like a credential is an error', () => {
    const objects = [
      secret({ stringData: { 'ca.crt': 'a', publicKey: 'b' } }, 'a'),
      secret({ stringData: { user: 'a', password: 'b' } }, 'b'),
    ];
    expect(summary({}, objects, { from: 'repository' })).toEqual([
      'warning plain-secret stringData["ca.crt"]',
      'error plain-secret stringData.password',
    ]);
  });
});
