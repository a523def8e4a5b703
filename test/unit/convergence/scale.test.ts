import { simulate } from '../../../src/analysis/convergence/simulate';
import * as f from './fleets';
import { brief, check, dependsOn, edgesOf, infer, layer } from './fleets';

const range = (length: number) => Array.from({ length }, (_, i) => i);

test('a chain of 2,000 layers gets one edge each, although all of them also need the first', () => {
  const holds = (i: number) => [
    f.namespace(`n${i}`),
    f.configMap(`n0/first${i}`),
    f.configMap(`n${Math.max(i - 1, 0)}/c${i}`),
  ];
  const model = infer(range(2000).map((i) => layer(`l${i}`, holds(i))));
  expect(edgesOf(model)).toEqual(Object.fromEntries(range(1999).map((i) => [`l${i + 1}`, [`l${i}`]])));
  expect(check(model)).toEqual([]);
});

test('200 layers that each need all earlier ones become a chain', () => {
  const model = infer(
    range(200).map((i) => layer(`l${i}`, [f.namespace(`n${i}`), ...range(i).map((j) => f.configMap(`n${j}/c${i}`))])),
  );
  expect(Object.values(edgesOf(model))).toEqual(range(199).map((i) => [`l${i}`]));
});

test('2,000 layers nest without overflowing the stack', () => {
  const deepest = layer('deepest', [f.certManager()]);
  const outermost = range(2000).reduce((inner, i) => layer(`l${i}`, [inner]), deepest);
  const model = infer([outermost, layer('issuers', [f.issuer('main')], dependsOn('l1999'))]);
  expect(edgesOf(model)).toEqual({ issuers: ['l1999'] });
  expect(simulate(model, f.catalog).ready).toHaveLength(2003);
});

test('a ring of 2,000 layers is one finding of readable length', () => {
  const findings = check(f.cluster(range(2000).map((i) => layer(`l${i}`, [], dependsOn(`l${(i + 1) % 2000}`)))));
  expect(brief(findings)).toEqual(['error dependency-cycle l0']);
  expect(findings[0]?.message).toMatch(/l0 → l1 → .* → … → l1999 → l0\n/);
});
