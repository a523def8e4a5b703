// A target takes the medians of a case's sides, and says how they stand against it.

const faster = (side, other, least) => (results) => {
  const ratio = results[other].cpu / results[side].cpu;
  return {
    text: `${side}: ${ratio.toFixed(ratio < 10 ? 2 : 1)}× faster than ${other} (at least ${least}×)`,
    met: ratio >= least,
  };
};

const within =
  (side, other, most, key = 'cpu') =>
  (results) => {
    const ratio = results[side][key] / results[other][key];
    const what = { cpu: 'time', wall: 'wall time' }[key] ?? key;
    return { text: `${side}: ${ratio.toFixed(2)}× the ${what} of ${other} (at most ${most}×)`, met: ratio <= most };
  };

const atMost = (side, seconds) => (results) => ({
  text: `${side}: ${results[side].cpu.toFixed(2)} s (at most ${seconds} s)`,
  met: results[side].cpu <= seconds,
});

module.exports = { atMost, faster, within };
