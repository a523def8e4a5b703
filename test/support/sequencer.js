const { default: Sequencer } = require('@jest/test-sequencer');

/** The files that take longest, much of it waiting, and then the corpus, whose files are short but slow. */
const ORDER = [/test.(real.kube.cluster|package)\W/, /test.corpus\W/, /./];

const rankOf = ({ path }) => ORDER.findIndex((pattern) => pattern.test(path));

/** On a new machine jest knows no durations and starts the largest file first, which would leave those for last. */
module.exports = class extends Sequencer {
  async sort(tests) {
    return (await super.sort(tests)).sort((a, b) => rankOf(a) - rankOf(b));
  }
};
