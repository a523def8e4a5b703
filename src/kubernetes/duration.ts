// ParseDuration in https://github.com/golang/go/blob/go1.26.8/src/time/format.go
const GO_UNITS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, μs: 1e-3, ms: 1, s: 1e3, m: 6e4, h: 3.6e6 };

/** Go keeps a duration as nanoseconds in an int64. */
const MAX_MILLISECONDS = 2 ** 63 / 1e6;

/** The milliseconds in a Go duration such as `1h30m`, or `undefined` if Go would refuse it. */
export function parseDuration(text: string): number | undefined {
  const unsigned = text.replace(/^[-+]/, '');
  if (unsigned === '0') return 0;
  const term = /(\d+(?:\.\d*)?|\.\d+)(ns|[u\u00b5\u03bcm]s|[smh])/y;
  let total = 0;
  do {
    const match = term.exec(unsigned);
    if (!match) return undefined;
    total += Number(match[1]) * (GO_UNITS[match[2] ?? ''] ?? 0);
  } while (term.lastIndex < unsigned.length);
  if (total > MAX_MILLISECONDS) return undefined;
  return text.startsWith('-') ? -total : total;
}

/** The shortest Go duration for whole milliseconds: `1h30m`. */
export function formatDuration(milliseconds: number): string {
  let rest = Math.round(Math.abs(milliseconds));
  let text = '';
  for (const unit of ['h', 'm', 's', 'ms']) {
    const size = GO_UNITS[unit] ?? 1;
    if (rest >= size) text += `${Math.floor(rest / size)}${unit}`;
    rest %= size;
  }
  return text === '' ? '0s' : milliseconds < 0 ? `-${text}` : text;
}

const SPOKEN_UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(ms|millis(econds?)?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 24 * 3_600_000],
  [/^(w|weeks?)$/, 7 * 24 * 3_600_000],
];

/** What a duration that Go refuses probably means: `48h` for `2d`, `5m` for `5 minutes`. */
export function suggestDuration(text: string): string | undefined {
  const spoken = text.trim().toLowerCase();
  const term = /(\d+(?:\.\d+)?) ?([a-z]+)[ ,]*/y;
  let total = 0;
  do {
    const match = term.exec(spoken);
    const size = match && SPOKEN_UNITS.find(([unit]) => unit.test(match[2] ?? ''))?.[1];
    if (!size) return undefined;
    total += Number(match[1]) * size;
  } while (term.lastIndex < spoken.length);
  const suggestion = formatDuration(total);
  return total > MAX_MILLISECONDS || suggestion === text ? undefined : suggestion;
}
