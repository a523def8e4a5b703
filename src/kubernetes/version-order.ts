import { compareText } from '../core/identity';

const STABILITY: Readonly<Record<string, number>> = { alpha: 1, beta: 2 };

function rank(version: string): readonly [stability: number, major: number, minor: number] {
  const [, major, stage, minor] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
  return major === undefined ? [0, 0, 0] : [STABILITY[stage ?? ''] ?? 3, Number(major), Number(minor ?? 0)];
}

/** Kubernetes' order of preference, the best first: v2, v1, v2beta1, v1beta2, v1alpha1, then any other name. */
export function compareVersions(a: string, b: string): number {
  const [first, second] = [rank(a), rank(b)];
  return second[0] - first[0] || second[1] - first[1] || second[2] - first[2] || compareText(a, b);
}
