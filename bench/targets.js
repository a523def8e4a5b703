// A target takes the medians of a case's sides, and gives a row of the summary.

const times = (ratio) => `${ratio.toFixed(ratio < 10 ? 2 : 1)}×`;

const faster = (side, other, least) => (results) => {
  const ratio = results[other].cpu / results[side].cpu;
  const target = least && `${least}× or more`;
  return { what: `${side} against ${other}`, result: `${times(ratio)} as fast`, target, met: ratio >= least };
};

const within =
  (side, other, most, key = 'cpu') =>
  (results) => {
    const ratio = results[side][key] / results[other][key];
    const result = `${times(ratio)} the ${{ cpu: 'time', wall: 'wall time' }[key] ?? key}`;
    return { what: `${side} against ${other}`, result, target: most && `${most}× or less`, met: ratio <= most };
  };

const atMost = (side, seconds) => (results) => ({
  what: side,
  result: `${results[side].cpu.toFixed(2)} s`,
  target: `${seconds} s or less`,
  met: results[side].cpu <= seconds,
});

module.exports = { atMost, faster, within };
