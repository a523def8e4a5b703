const numbersOf = (version: string): number[] => (/\d+(?:\.\d+)*/.exec(version)?.[0] ?? '').split('.').map(Number);

/** Orders versions such as `1.9` and `v2.8.1` by their numbers. Those that only one of them has do not count. */
export function compareReleases(a: string, b: string): number {
  const other = numbersOf(b);
  return (
    numbersOf(a)
      .map((number, index) => number - (other[index] ?? number))
      .find((difference) => difference !== 0) ?? 0
  );
}

/** `1.34` for `v1.34.3+k3s1`. */
export function minorOf(version: string): string {
  return numbersOf(version).slice(0, 2).join('.');
}
