const numbersOf = (version: string): number[] => (/\d+(?:\.\d+)*/.exec(version)?.[0] ?? '').split('.').map(Number);

/** By the first place in which both have a number and they differ: `1.25` follows `1.25.3`, and is not below it. */
export function compareNumbers(a: readonly number[], b: readonly number[]): number {
  return a.map((number, index) => number - (b[index] ?? number)).find((difference) => difference !== 0) ?? 0;
}

/** Orders versions such as `1.9` and `v2.8.1` by their numbers. */
export const compareReleases = (a: string, b: string): number => compareNumbers(numbersOf(a), numbersOf(b));

/** `1.34` for `v1.34.3+k3s1`. */
export function minorOf(version: string): string {
  return numbersOf(version).slice(0, 2).join('.');
}
