const { default: Sequencer } = require('@jest/test-sequencer');

/** These take long, and much of it waiting. */
const LONG = /test.(real.kube|package|corpus)./;

/** On a new machine jest knows no durations and starts the largest file first, which would leave these for last. */
module.exports = class extends Sequencer {
  async sort(tests) {
    const rankOf = ({ path }) => (LONG.test(path) ? 0 : 1);
    return (await super.sort(tests)).sort((a, b) => rankOf(a) - rankOf(b));
  }
};
